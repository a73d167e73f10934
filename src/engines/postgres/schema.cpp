#include <algorithm>

#include "engines/postgres/postgres.h"
#include "engines/schema_builder.h"

namespace querent::engines::postgres {
namespace {

// Sizes come from the planner's page counts: pg_relation_size would wait for a lock on each table.
constexpr std::string_view kTables = R"(
  SELECT n.nspname, c.relname, c.relkind IN ('v', 'm'), d.description,
         CASE WHEN c.relkind <> 'v' AND c.reltuples >= 0 THEN c.reltuples::bigint END,
         CASE WHEN c.relkind <> 'v' AND c.reltuples >= 0 THEN current_setting('block_size')::bigint *
           (greatest(c.relpages, 0) + coalesce(toast.relpages, 0) + coalesce(indexes.pages, 0)) END, NULL
  FROM pg_catalog.pg_class c
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_catalog.pg_class toast ON toast.oid = c.reltoastrelid
  LEFT JOIN (SELECT indrelid, sum(relpages) AS pages FROM pg_catalog.pg_index
             JOIN pg_catalog.pg_class ON oid = indexrelid GROUP BY 1) indexes ON indexes.indrelid = c.oid
  LEFT JOIN pg_catalog.pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, c.tableoid, 0)
  WHERE {} AND (has_table_privilege(c.oid, 'SELECT, INSERT, UPDATE, DELETE')
                OR has_any_column_privilege(c.oid, 'SELECT')))";

constexpr std::string_view kColumns = R"(
  SELECT n.nspname, c.relname, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull,
         pg_get_expr(def.adbin, 0), a.attidentity <> '',
         a.attgenerated <> '', d.description, enums.labels
  FROM pg_catalog.pg_class c
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN pg_catalog.pg_attrdef def ON (def.adrelid, def.adnum) = (c.oid, a.attnum) AND a.attgenerated = ''
  LEFT JOIN pg_catalog.pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, c.tableoid, a.attnum)
  LEFT JOIN (SELECT enumtypid, json_agg(enumlabel ORDER BY enumsortorder) AS labels
             FROM pg_catalog.pg_enum GROUP BY 1) enums ON enums.enumtypid = a.atttypid
  WHERE {})";

constexpr std::string_view kForeignKeys = R"(
  SELECT n.nspname, c.relname, k.conname, part.position, a.attname, tn.nspname, t.relname, ta.attname
  FROM pg_catalog.pg_constraint k
  JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_catalog.pg_class t ON t.oid = k.confrelid
  JOIN pg_catalog.pg_namespace tn ON tn.oid = t.relnamespace
  CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY part(own, target, position)
  JOIN pg_catalog.pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, part.own)
  JOIN pg_catalog.pg_attribute ta ON (ta.attrelid, ta.attnum) = (t.oid, part.target)
  WHERE k.contype = 'f' AND k.conparentid = 0 AND {})";

// A partial index makes nothing unique in the whole table.
constexpr std::string_view kIndexes = R"(
  SELECT n.nspname, c.relname, i.relname, part.position, a.attname, x.indisunique AND x.indpred IS NULL,
         x.indisprimary, am.amname
  FROM pg_catalog.pg_index x
  JOIN pg_catalog.pg_class c ON c.oid = x.indrelid
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_catalog.pg_class i ON i.oid = x.indexrelid
  JOIN pg_catalog.pg_am am ON am.oid = i.relam
  CROSS JOIN unnest(x.indkey) WITH ORDINALITY part(number, position)
  LEFT JOIN pg_catalog.pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, part.number)
  WHERE part.position <= x.indnkeyatts AND {})";

constexpr std::string_view kViews = R"(
  SELECT n.nspname, c.relname, pg_get_viewdef(c.oid) FROM pg_catalog.pg_class c
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('v', 'm') AND {})";

constexpr std::string_view kFunctions = R"(
  SELECT n.nspname, p.proname, CASE WHEN p.pronargdefaults = 0 AND p.provariadic = 0 THEN p.pronargs END,
         p.prokind = 'a', n.nspname = 'pg_catalog', p.provolatile = 'v'
  FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace WHERE p.prokind <> 'p')";

Result<> choose_schemas(Driver& driver, const SchemaRequest& request, catalog::Contents& contents) {
  TRY(each_row(driver, "SELECT to_json(current_schemas(false))", [&](Row row) { contents.search_path = row.list(0); }));
  // The server looks there first, but a person's own tables should be found without reading it.
  contents.search_path.emplace_back("pg_catalog");
  return each_row(driver,
                  "SELECT nspname FROM pg_catalog.pg_namespace"
                  " WHERE has_schema_privilege(oid, 'USAGE') AND nspname !~ '^pg_(toast|temp)' ORDER BY 1",
                  [&](Row row) {
                    const bool read = request.schemas.empty() ? row[0] != "pg_catalog" && row[0] != "information_schema"
                                                              : std::ranges::count(request.schemas, row[0]) > 0;
                    (read ? contents.read_schemas : contents.unread_schemas).push_back(row.text(0));
                  });
}

void add_column(catalog::Table& table, Row row) {
  slot(table.columns, row.integer(2)) = {.name = row.text(3),
                                         .type = row.text(4),
                                         .nullable = row.flag(5),
                                         .default_value = row.text_or_null(6),
                                         .default_is_expression = !row[6].empty(),
                                         .auto_increment = row.flag(7) || row[6].starts_with("nextval("),
                                         .generated = row.flag(8),
                                         .comment = row.text(9),
                                         .labels = row[10].empty() ? std::vector<std::string>() : row.list(10)};
}

}  // namespace

Result<catalog::Contents> read_schema(Driver& driver, const system::Address& /*address*/,
                                      const SchemaRequest& request) {
  SchemaBuilder builder(driver);
  TRY(choose_schemas(driver, request, builder.contents()));
  const std::string scope = fmt::format("c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname IN ({})",
                                        literal_list(builder.contents().read_schemas, driver.server()));
  TRY(builder.read_tables(fmt::format(kTables, scope)));
  if (request.schemas.empty()) TRY(builder.read_functions(kFunctions));
  if (request.names_only) return builder.finish();

  TRY(builder.read_details(fmt::format(kColumns, scope), add_column));
  TRY(builder.read_foreign_keys(fmt::format(kForeignKeys, scope)));
  TRY(builder.read_indexes(fmt::format(kIndexes, scope)));
  // Printing a view locks its tables, and one that is being altered must not hold up the whole read.
  TRY(run(driver, "SET lock_timeout = 1000"));
  const auto add_definition = [](catalog::Table& view, Row row) { view.definition = row[2]; };
  TRY(builder.or_gap(builder.read_details(fmt::format(kViews, scope), add_definition), "view definitions"));
  return builder.finish();
}

}  // namespace querent::engines::postgres
