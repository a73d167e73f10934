#include <algorithm>

#include "engines/duckdb/duckdb.h"
#include "engines/schema_builder.h"

namespace querent::engines::duckdb {
namespace {

constexpr std::string_view kTables = R"(
  SELECT schema_name, table_name, false, comment, estimated_size, NULL, NULL FROM duckdb_tables() WHERE {0}
  UNION ALL SELECT schema_name, view_name, true, comment, NULL, NULL, sql FROM duckdb_views() WHERE {0})";

constexpr std::string_view kColumns = R"(
  SELECT schema_name, table_name, column_index, column_name, data_type, is_nullable, column_default, comment
  FROM duckdb_columns() WHERE {})";

constexpr std::string_view kConstraints = R"(
  SELECT schema_name, table_name, constraint_name, constraint_type, to_json(constraint_column_names), referenced_table,
         to_json(referenced_column_names)
  FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') AND {})";

constexpr std::string_view kIndexes = R"(
  SELECT schema_name, table_name, index_name, generate_subscripts(parts, 1), trim(unnest(parts), '"'), is_unique,
         false, 'art'
  FROM (SELECT *, try_cast(expressions AS VARCHAR[]) AS parts FROM duckdb_indexes() WHERE {}))";

constexpr std::string_view kFunctions = R"(
  SELECT if(internal, '', schema_name), function_name, NULL, bool_or(function_type = 'aggregate'), internal,
         bool_or(coalesce(has_side_effects, function_type = 'table' OR NOT internal))
  FROM duckdb_functions() WHERE function_type <> 'pragma' GROUP BY ALL)";

void add_column(catalog::Table& table, Row row) {
  slot(table.columns, row.integer(2)) = {.name = row.text(3),
                                         .type = row.text(4),
                                         .nullable = row.flag(5),
                                         .default_value = row.text_or_null(6),
                                         .default_is_expression = !row[6].empty(),
                                         .auto_increment = row[6].starts_with("nextval("),
                                         .comment = row.text(7)};
}

void add_constraint(catalog::Table& table, Row row) {
  if (row[3] == "FOREIGN KEY") {
    table.foreign_keys.push_back({row.text(2), row.list(4), table.schema, row.text(5), row.list(6)});
  } else {
    table.indexes.push_back({row.text(2), row.list(4), true, row[3] == "PRIMARY KEY", "art"});
  }
}

}  // namespace

Result<catalog::Contents> read_schema(Driver& driver, const system::Address& /*address*/,
                                      const SchemaRequest& request) {
  SchemaBuilder builder(driver);
  catalog::Contents& contents = builder.contents();
  contents.search_path = {"main", "pg_catalog"};
  TRY(each_row(
      driver, "SELECT DISTINCT schema_name FROM duckdb_schemas() WHERE database_name IN (current_database(), 'system')",
      [&](Row row) {
        const bool read = request.schemas.empty() ? row[0] != "pg_catalog" && row[0] != "information_schema"
                                                  : std::ranges::count(request.schemas, row[0]) > 0;
        (read ? contents.read_schemas : contents.unread_schemas).push_back(row.text(0));
      }));
  const std::string scope = fmt::format("database_name = {} AND schema_name IN ({})",
                                        request.schemas.empty() ? "current_database()" : "'system'",
                                        literal_list(contents.read_schemas, driver.server()));
  TRY(builder.read_tables(fmt::format(kTables, scope)));
  if (request.schemas.empty()) TRY(builder.read_functions(kFunctions));
  if (request.names_only) return builder.finish();

  TRY(builder.read_details(fmt::format(kColumns, scope), add_column));
  TRY(builder.or_gap(builder.read_details(fmt::format(kConstraints, scope), add_constraint), "keys"));
  TRY(builder.read_indexes(fmt::format(kIndexes, scope)));
  return builder.finish();
}

}  // namespace querent::engines::duckdb
