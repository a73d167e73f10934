#include "app/export.h"

#include "sql/quote.h"

namespace querent::app {
namespace {

std::pair<std::string, std::string> schema_and_name(const std::string& table) {
  const size_t dot = table.find('.');
  return dot == std::string::npos ? std::pair<std::string, std::string>("", table)
                                  : std::pair(table.substr(0, dot), table.substr(dot + 1));
}

const catalog::Table* find(const catalog::Catalog& catalog, const std::string& table) {
  const auto [schema, name] = schema_and_name(table);
  const catalog::Table* plain = catalog.find("", table);
  return plain != nullptr ? plain : catalog.find(schema, name);
}

}  // namespace

Result<formats::InsertTarget> insert_target(const Caller& caller, SchemaCache& schemas, std::string_view sql,
                                            const std::string& table) {
  const CatalogPtr catalog = TRY(schemas.warm(caller));
  const std::vector<std::string> read = check::check_statement(sql, *catalog).tables;
  const catalog::Table* source = read.size() == 1 ? find(*catalog, read.front()) : nullptr;
  const catalog::Table* named = table.empty() ? nullptr : find(*catalog, table);

  formats::InsertTarget target{.server = catalog->server()};
  const auto [schema, name] = schema_and_name(table);
  if (table.empty() || catalog->find("", table) != nullptr) {
    target.table = sql::quote_name(!table.empty() ? table : source != nullptr ? source->name : "result", target.server);
  } else {
    target.table =
        (schema.empty() ? "" : sql::quote_name(schema, target.server) + ".") + sql::quote_name(name, target.server);
  }
  // A MySQL file is replayed into whichever database is current; elsewhere the bare name could be another table's.
  if (table.empty() && source != nullptr && target.server.engine != Engine::mysql &&
      catalog->find("", source->name) != source) {
    target.table = sql::quote_name(source->schema, target.server) + "." + target.table;
  }
  // A table that is not there yet is taken to have the source's definition.
  if (const catalog::Table* model = named != nullptr ? named : source) {
    for (const catalog::Column& column : model->columns) {
      if (column.generated) target.generated_columns.push_back(column.name);
    }
  }
  return target;
}

}  // namespace querent::app
