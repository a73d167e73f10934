#include "cli/shell_tables.h"

#include "base/text.h"
#include "formats/encoder.h"

namespace querent::cli {
namespace {

RowSet::Value text(std::string_view bytes) { return {ValueKind::text, std::string(bytes)}; }

Result<std::string> drawn(const RowSet& rows) {
  std::string drawing;
  formats::Output output([&](std::string_view block) {
    drawing += block;
    return Result<>();
  });
  TRY(rows.replay(*formats::make_encoder({}, output)));
  return drawing;
}

}  // namespace

Result<std::string> list_tables(const catalog::Catalog& catalog) {
  RowSet list{.columns = {{"name"}, {"kind"}, {"estimated rows"}, {"comment"}}};
  for (const catalog::Table& table : catalog.tables()) {
    list.rows.push_back(
        {text(catalog.display_name(table)), text(table.kind == catalog::TableKind::view ? "view" : "table"),
         table.rows_estimate ? RowSet::Value{ValueKind::integer, std::to_string(*table.rows_estimate)} : text(""),
         text(table.comment)});
  }
  return drawn(list);
}

Result<std::string> describe_table(const catalog::Catalog& catalog, std::string_view name) {
  std::string bare(name);
  std::erase_if(bare, [](char c) { return c == '`' || c == '"'; });
  const size_t dot = bare.find('.');
  const catalog::Table* table = catalog.find("", bare);
  if (table == nullptr && dot != std::string::npos) table = catalog.find(bare.substr(0, dot), bare.substr(dot + 1));
  if (table == nullptr) return fail(Errc::not_found, "there is no table {}", name);

  RowSet columns{.columns = {{"column"}, {"type"}, {"null"}, {"default"}, {"comment"}}};
  for (const catalog::Column& column : table->columns) {
    columns.rows.push_back({text(column.name), text(column.type), text(column.nullable ? "yes" : "no"),
                            text(column.default_value.value_or("")), text(column.comment)});
  }
  std::string keys;
  for (const catalog::Index& index : table->indexes) {
    const char* kind = index.primary ? "primary key" : index.unique ? "unique" : "index";
    keys += printable(fmt::format("{} {} ({})", kind, index.name, join(index.columns, ", "))) + '\n';
  }
  for (const catalog::ForeignKey& key : table->foreign_keys) {
    keys += printable(fmt::format("foreign key ({}) references {} ({})", join(key.columns, ", "), key.ref_table,
                                  join(key.ref_columns, ", "))) +
            '\n';
  }
  return TRY(drawn(columns)) + keys;
}

}  // namespace querent::cli
