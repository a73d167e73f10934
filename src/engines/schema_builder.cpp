#include "engines/schema_builder.h"

#include <algorithm>

#include "base/text.h"

namespace querent::engines {
namespace {

std::string key(std::string_view schema, std::string_view name) {
  return std::string(schema).append(1, '\0').append(name);
}

template <typename T>
T& named(std::vector<T>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &T::name);
  return found != items.end() ? *found : items.emplace_back(T{.name = std::string(name)});
}

void mark_primary_key(catalog::Table& table) {
  const auto primary = std::ranges::find(table.indexes, true, &catalog::Index::primary);
  if (primary == table.indexes.end()) return;
  for (catalog::Column& column : table.columns) {
    column.primary_key = std::ranges::find(primary->columns, column.name) != primary->columns.end();
  }
}

}  // namespace

Result<> SchemaBuilder::read_tables(std::string_view sql) {
  return each_row(driver_, sql, [&](Row row) {
    if (!positions_.emplace(key(row[0], row[1]), contents_.tables.size()).second) return;
    contents_.tables.push_back({.schema = row.text(0),
                                .name = row.text(1),
                                .kind = row.flag(2) ? catalog::TableKind::view : catalog::TableKind::table,
                                .comment = row.text(3),
                                .rows_estimate = row.integer(4),
                                .size_bytes = row.integer(5),
                                .definition = row.text(6)});
  });
}

Result<> SchemaBuilder::read_details(std::string_view sql, const std::function<void(catalog::Table&, Row)>& visit) {
  return each_row(driver_, sql, [&](Row row) {
    if (catalog::Table* table = find(row[0], row[1])) visit(*table, row);
  });
}

Result<> SchemaBuilder::read_foreign_keys(std::string_view sql) {
  const auto add = [](catalog::Table& table, Row row) {
    catalog::ForeignKey& key = named(table.foreign_keys, row[2]);
    slot(key.columns, row.integer(3)) = row[4];
    key.ref_schema = row[5];
    key.ref_table = row[6];
    slot(key.ref_columns, row.integer(3)) = row[7];
  };
  return or_gap(read_details(sql, add), "foreign keys");
}

Result<> SchemaBuilder::read_indexes(std::string_view sql) {
  const auto add = [](catalog::Table& table, Row row) {
    catalog::Index& index = named(table.indexes, row[2]);
    slot(index.columns, row.integer(3)) = row[4];
    index.unique = row.flag(5);
    index.primary = row.flag(6);
    index.method = lower(row[7]);
  };
  return or_gap(read_details(sql, add), "indexes");
}

Result<> SchemaBuilder::read_functions(std::string_view sql) {
  const auto add = [&](Row row) {
    contents_.functions.push_back({.schema = row.text(0),
                                   .name = row.text(1),
                                   .arguments = parse_number<int>(row[2]),
                                   .aggregate = row.flag(3),
                                   .built_in = row.flag(4),
                                   .may_have_effects = row.flag(5)});
  };
  return or_gap(each_row(driver_, sql, add), "functions");
}

Result<> SchemaBuilder::or_gap(Result<> outcome, std::string_view what) {
  if (outcome || outcome.error().code != Errc::rejected) return outcome;
  contents_.gaps.push_back(fmt::format("{} could not be read: {}", what, outcome.error().message));
  return {};
}

catalog::Contents SchemaBuilder::finish() {
  for (catalog::Table& table : contents_.tables) {
    // A column that the account may not see, or that was dropped, leaves its position empty.
    std::erase_if(table.columns, [](const catalog::Column& column) { return column.name.empty(); });
    table.columns.shrink_to_fit();
    mark_primary_key(table);
  }
  std::ranges::sort(contents_.tables, {}, [&](const catalog::Table& table) {
    const bool elsewhere = contents_.search_path.empty() || table.schema != contents_.search_path.front();
    return std::tuple<bool, std::string_view, std::string_view>(elsewhere, table.schema, table.name);
  });
  return std::move(contents_);
}

catalog::Table* SchemaBuilder::find(std::string_view schema, std::string_view name) {
  auto& tables = contents_.tables;
  // A table's rows nearly always come together.
  if (tables.empty() || tables[last_found_].name != name || tables[last_found_].schema != schema) {
    const auto found = positions_.find(key(schema, name));
    if (found == positions_.end()) return nullptr;
    last_found_ = found->second;
  }
  return &tables[last_found_];
}

}  // namespace querent::engines
