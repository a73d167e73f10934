#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "engines/schema_builder.h"
#include "engines/sqlite/sqlite.h"

namespace querent::engines::sqlite {
namespace {

constexpr std::string_view kTables = R"(
  SELECT 'main', name, type = 'view', NULL, NULL, NULL, iif(type = 'view', sql, NULL) FROM sqlite_master
  WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\')";

// Listing resolves every view, and gives no columns for one that is broken or needs a missing module. Asking for
// the columns of such an object would fail the whole query.
constexpr std::string_view kColumns = R"(
  WITH t AS MATERIALIZED (SELECT name FROM pragma_table_list WHERE schema = 'main' AND ncol > 0)
  SELECT 'main', t.name, c.cid + 1, c.name, c.type, NOT c."notnull", c.dflt_value, c.hidden, c.pk
  FROM t, pragma_table_xinfo(t.name) c)";

constexpr std::string_view kForeignKeys = R"(
  SELECT 'main', t.name, 'fk_' || k.id, k.seq + 1, k."from", 'main', k."table", k."to"
  FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table')";

constexpr std::string_view kIndexes = R"(
  SELECT 'main', t.name, i.name, c.seqno + 1, c.name, i."unique" AND NOT i.partial, i.origin = 'pk', 'btree'
  FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c WHERE t.type = 'table')";

constexpr std::string_view kFunctions = R"(
  SELECT '', name, nullif(narg, -1), type <> 's', 1, name IN ('load_extension', 'fts3_tokenizer')
  FROM pragma_function_list)";

void add_column(catalog::Table& table, Row row) {
  const int64_t hidden = row.integer(7).value_or(0);
  const bool is_key = row.integer(8) > 0;
  slot(table.columns, row.integer(2)) = {.name = row.text(3),
                                         .type = row.text(4),
                                         .nullable = row.flag(5) && !(is_key && row[4] == "INTEGER"),
                                         .primary_key = is_key,
                                         .default_value = row.text_or_null(6),
                                         .default_is_expression = !row[6].empty(),
                                         .generated = hidden > 1,
                                         .invisible = hidden == 1};
}

/// SQLite reports a key as it was typed: in any letter case, and without columns where it means the primary key.
catalog::Contents with_resolved_keys(catalog::Contents contents) {
  std::unordered_map<std::string, const catalog::Table*> by_name;
  for (const catalog::Table& table : contents.tables) by_name.emplace(lower(table.name), &table);
  for (catalog::Table& table : contents.tables) {
    for (catalog::ForeignKey& key : table.foreign_keys) {
      const catalog::Table* target = by_name[lower(key.ref_table)];
      if (target == nullptr) continue;
      key.ref_table = target->name;
      if (!key.ref_columns.front().empty()) continue;
      const auto index = std::ranges::find(target->indexes, true, &catalog::Index::primary);
      const auto rowid = std::ranges::find(target->columns, true, &catalog::Column::primary_key);
      if (index != target->indexes.end()) {
        key.ref_columns = index->columns;
      } else if (rowid != target->columns.end()) {
        key.ref_columns = {rowid->name};
      }
    }
    std::erase_if(table.foreign_keys, [](const auto& key) { return key.columns.size() != key.ref_columns.size(); });
  }
  return contents;
}

}  // namespace

Result<catalog::Contents> read_schema(Driver& driver, const system::Address& /*address*/,
                                      const SchemaRequest& request) {
  SchemaBuilder builder(driver);
  builder.contents().search_path = builder.contents().read_schemas = {"main"};
  TRY(builder.read_tables(kTables));
  TRY(builder.read_functions(kFunctions));
  if (request.names_only) return builder.finish();

  TRY(builder.read_details(kColumns, add_column));
  TRY(builder.read_foreign_keys(kForeignKeys));
  TRY(builder.read_indexes(kIndexes));
  // That table exists only after an ANALYZE.
  std::ignore = builder.read_details("SELECT 'main', tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl",
                                     [](catalog::Table& table, Row row) { table.rows_estimate = row.integer(2); });
  return with_resolved_keys(builder.finish());
}

}  // namespace querent::engines::sqlite
