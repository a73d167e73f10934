#include "catalog/build.h"

#include <algorithm>

#include "base/text.h"

namespace querent::catalog {
namespace {

using Change = sql::TableChange::Kind;

std::vector<std::string> texts(const std::vector<sql::Name>& names) {
  std::vector<std::string> list;
  list.reserve(names.size());
  for (const sql::Name& name : names) list.emplace_back(name.text);
  return list;
}

auto named(std::string_view name) {
  return [name](const auto& thing) { return iequals(thing.name, name); };
}

Column column_from(const sql::ColumnDefinition& definition, std::string_view statement) {
  Column column{.name = std::string(definition.name.text),
                .type = definition.type,
                .nullable = !definition.not_null,
                .auto_increment = definition.auto_increment,
                .generated = definition.generated != nullptr,
                .invisible = definition.invisible,
                .comment = definition.comment};
  const sql::Expr* value = definition.default_value;
  if (value == nullptr || value->kind == sql::ExprKind::null) return column;
  const bool is_string = value->kind == sql::ExprKind::string;
  column.default_value = is_string ? value->name.text : statement.substr(value->span.offset, value->span.length);
  column.default_is_expression = !is_string && !parse_number<double>(*column.default_value);
  return column;
}

void mark_primary_key(Table& table) {
  const auto primary = std::ranges::find_if(table.indexes, &Index::primary);
  for (Column& column : table.columns) {
    column.primary_key = primary != table.indexes.end() && std::ranges::any_of(primary->columns, [&](const auto& name) {
                           return iequals(name, column.name);
                         });
    column.nullable &= !column.primary_key;
  }
}

/// MySQL names a key after its first column, with a number where that is taken.
std::string free_index_name(const Table& table, const std::string& stem) {
  std::string name = stem;
  for (int number = 2; std::ranges::any_of(table.indexes, named(name)); ++number)
    name = stem + "_" + std::to_string(number);
  return name;
}

void add_key(const sql::KeyDefinition& key, Table& table) {
  using sql::KeyKind;
  if (key.kind == KeyKind::check) return;
  Index index{.name = std::string(key.name.text),
              .columns = texts(key.columns),
              .unique = key.kind == KeyKind::unique || key.kind == KeyKind::primary,
              .primary = key.kind == KeyKind::primary,
              .method = key.kind == KeyKind::fulltext  ? "fulltext"
                        : key.kind == KeyKind::spatial ? "spatial"
                                                       : "btree"};
  for (std::string& name : index.columns) {
    if (const Column* column = find_column(table, name)) name = column->name;
  }
  if (key.kind == KeyKind::foreign) {
    const std::string_view schema = key.referenced.schema.empty() ? table.schema : key.referenced.schema.text;
    table.foreign_keys.push_back({index.name, index.columns, std::string(schema), std::string(key.referenced.name.text),
                                  texts(key.referenced_columns)});
    // The server makes an index for a foreign key that has none.
    const auto serves = [&](const Index& other) {
      return std::ranges::mismatch(index.columns, other.columns).in1 == index.columns.end();
    };
    if (std::ranges::any_of(table.indexes, serves)) return;
  }
  if (index.primary) index.name = "PRIMARY";
  if (index.name.empty()) index.name = free_index_name(table, index.columns.front());
  table.indexes.push_back(std::move(index));
}

/// An empty `to` takes the column out of its keys.
void rename_in_keys(Table& table, std::string_view from, std::string_view to) {
  const auto rename = [&](std::vector<std::string>& columns) {
    const auto matches = [&](const std::string& name) { return iequals(name, from); };
    if (to.empty()) std::erase_if(columns, matches);
    std::ranges::replace_if(columns, matches, std::string(to));
  };
  for (Index& index : table.indexes) rename(index.columns);
  for (ForeignKey& key : table.foreign_keys) rename(key.columns);
  std::erase_if(table.indexes, [](const Index& index) { return index.columns.empty(); });
  std::erase_if(table.foreign_keys, [](const ForeignKey& key) { return key.columns.empty(); });
}

void change_column(const sql::TableChange& change, std::string_view statement, Table& table) {
  const auto column = std::ranges::find_if(table.columns, named(change.subject.text));
  if (column == table.columns.end()) return;
  if (change.kind == Change::replace_column) *column = column_from(change.column, statement);
  if (change.kind == Change::rename_column) column->name = change.new_name.name.text;
  rename_in_keys(table, change.subject.text, change.kind == Change::drop_column ? std::string_view() : column->name);
  if (change.kind == Change::drop_column) table.columns.erase(column);
}

}  // namespace

const Column* find_column(const Table& table, std::string_view name) {
  const auto found = std::ranges::find_if(table.columns, named(name));
  return found == table.columns.end() ? nullptr : &*found;
}

std::vector<const sql::TableChange*> in_order(const std::vector<sql::TableChange>& changes) {
  std::vector<const sql::TableChange*> ordered;
  for (const int stage : {0, 1, 2}) {
    for (const sql::TableChange& change : changes) {
      const bool drops = change.kind == Change::drop_column || change.kind == Change::drop_key;
      if (stage == (drops ? 0 : change.kind == Change::add_key ? 2 : 1)) ordered.push_back(&change);
    }
  }
  return ordered;
}

void apply(const sql::TableChange& change, std::string_view statement, Table& table) {
  switch (change.kind) {
    case Change::add_column:
      if (find_column(table, change.column.name.text) == nullptr)
        table.columns.push_back(column_from(change.column, statement));
      return;
    case Change::add_key: add_key(change.key, table); break;
    case Change::drop_key:
      if (std::erase_if(table.foreign_keys, named(change.subject.text)) == 0)
        std::erase_if(table.indexes, named(change.subject.text));
      break;
    case Change::rename_key:
      for (Index& index : table.indexes) {
        if (iequals(index.name, change.subject.text)) index.name = change.new_name.name.text;
      }
      break;
    case Change::rename_table:
      table.name = change.new_name.name.text;
      if (!change.new_name.schema.empty()) table.schema = change.new_name.schema.text;
      break;
    default: change_column(change, statement, table);
  }
  mark_primary_key(table);
}

}  // namespace querent::catalog
