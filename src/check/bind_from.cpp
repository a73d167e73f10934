#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "check/binder.h"
#include "sql/words.h"

namespace querent::check {
namespace {

using sql::JoinKind;
using sql::SourceKind;

constexpr size_t kMostMysqlTables = 61;

sql::Span span_of(const sql::TableName& table) {
  // SHOW names the database after the table.
  const size_t start = std::min((table.schema.empty() ? table.name : table.schema).span.offset, table.name.span.offset);
  return {start, table.name.span.end() - start};
}

}  // namespace

Rowset Binder::rows_of(const Relation& relation) {
  Rowset rows{{&relation}};
  rows.fields.reserve(relation.fields.size());
  for (const Field& field : relation.fields) rows.fields.push_back(&field);
  return rows;
}

void Binder::bind_from(const sql::Source& source, Block& block) {
  const Rowset rows = bind_source(source, block);
  block.rows.add(rows);
  const auto& relations = block.rows.relations;
  if (dialect_.mysql && relations.size() > kMostMysqlTables)
    invalid(relations.back()->span, fmt::format("A join takes at most {} tables", kMostMysqlTables));
  if (dialect_.sqlite || dialect_.duckdb) return;
  for (size_t i = 1; i < relations.size(); ++i) {
    const Relation& later = *relations[i];
    const auto clashes = [&](const Relation* earlier) {
      const bool both_tables = earlier->table != nullptr && later.table != nullptr;
      const bool apart = both_tables ? earlier->table->schema != later.table->schema &&
                                           (dialect_.mysql || !(earlier->aliased || later.aliased))
                                     : dialect_.mysql && (earlier->table != nullptr || later.table != nullptr);
      return !later.name.empty() && same_table(earlier->name, later.name) && !apart;
    };
    if (std::any_of(relations.begin(), relations.begin() + i, clashes)) {
      report(kind::kInvalid, later.span, later.name,
             fmt::format("'{}' names two tables here; give each its own alias", later.name));
    }
  }
}

/// While it runs, `block.rows` holds what stands to the left, for a lateral item to see.
Rowset Binder::bind_source(const sql::Source& source, Block& block) {
  Relation* relation = nullptr;
  switch (source.kind) {
    case SourceKind::table: relation = &bind_table(source, block); break;
    case SourceKind::derived: relation = &bind_derived(source, block); break;
    case SourceKind::function: relation = &bind_table_function(source, block); break;
    case SourceKind::join: {
      Rowset rows = bind_join(source, block);
      if (source.alias.empty()) return rows;
      relation = &relations_.emplace_back();
      relation->open = rows.open();
      for (const Field* field : rows.fields) {
        relation->fields.push_back({field->name, relation, field->column});
        uses_.push_back({nullptr, field, nullptr});
      }
    }
  }
  if (!source.alias.empty()) {
    relation->name = source.alias.text;
    relation->span = source.alias.span;
    relation->aliased = true;
  }
  if (dialect_.postgres_like && source.kind != SourceKind::derived) {
    for (size_t i = 0; i < std::min(source.column_names.size(), relation->fields.size()); ++i)
      relation->fields[i].name = source.column_names[i].text;
  }
  count_columns(relation->fields.size());
  return rows_of(*relation);
}

Rowset Binder::bind_join(const sql::Source& join, Block& block) {
  const Rowset left = bind_source(*join.left, block);
  count_columns(left.fields.size());
  Rowset before = block.rows;
  block.rows.add(left);
  const size_t known = block.dependencies.size();
  const Rowset right = bind_source(*join.right, block);
  if (join.join == JoinKind::left) {
    const auto is_lost = [](const Dependency& dependency) { return !dependency.holds_for_null_rows; };
    block.dependencies.erase(std::remove_if(block.dependencies.begin() + known, block.dependencies.end(), is_lost),
                             block.dependencies.end());
  }
  if (join.natural || !join.using_columns.empty()) {
    block.rows = merge_columns(join, left, right, block);
  } else {
    block.rows = left;
    block.rows.add(right);
  }
  if (join.on != nullptr && !dialect_.sqlite) {
    // DuckDB's joins are all lateral.
    const Rowset own = dialect_.duckdb ? block.rows : Rowset{};
    if (dialect_.duckdb) block.rows.add(before);
    bind_clause(join.on, block, Clause::on);
    if (dialect_.duckdb) block.rows = own;
    learn_equalities(join.on, block,
                     join.join == JoinKind::left    ? &right
                     : join.join == JoinKind::right ? &left
                                                    : nullptr);
    block.clause = Clause::from;
  }
  return std::exchange(block.rows, std::move(before));
}

/// SQLite reads ON as part of WHERE, so it sees every table and alias.
void Binder::bind_late_conditions(const sql::Source* source, Block& block) {
  if (source == nullptr || source->kind != SourceKind::join) return;
  bind_late_conditions(source->left, block);
  bind_late_conditions(source->right, block);
  bind_clause(source->on, block, Clause::on);
}

Rowset Binder::merge_columns(const sql::Source& join, const Rowset& left, const Rowset& right, Block& block) {
  std::vector<sql::Name> names = join.using_columns;
  const auto having_name = [this](std::string_view name) {
    return [this, name](const Field* field) { return same_column(field->name, name); };
  };
  for (const Field* field : left.fields) {
    if (join.natural && std::ranges::any_of(right.fields, having_name(field->name)))
      names.push_back({field->name, join.span});
  }
  const auto side_field = [&](const Rowset& side, const sql::Name& name) -> const Field* {
    const auto count = std::ranges::count_if(side.fields, having_name(name.text));
    if (count == 0 && !side.open())
      report(kind::kUnknownColumn, name.span, name.text,
             fmt::format("USING needs '{}' on both sides, but the {} side lacks it", name.text,
                         &side == &left ? "left" : "right"));
    if (count > 1 && !dialect_.sqlite)
      report(kind::kAmbiguousColumn, name.span, name.text,
             fmt::format("'{}' is ambiguous: one side of the join has it twice", name.text));
    return count == 0 ? nullptr : *std::ranges::find_if(side.fields, having_name(name.text));
  };
  Rowset rest = left;
  rest.add(right);
  Rowset merged{rest.relations};
  for (const sql::Name& name : names) {
    const Field* kept = side_field(left, name);
    const Field* other = side_field(right, name);
    if (join.join == JoinKind::right || kept == nullptr) std::swap(kept, other);
    if (kept == nullptr || std::erase(rest.fields, kept) == 0) continue;
    merged.fields.push_back(kept);
    uses_.push_back({nullptr, kept, nullptr});
    if (other == nullptr) continue;
    std::erase(rest.fields, other);
    uses_.push_back({nullptr, other, nullptr});
    if (!dialect_.mysql) continue;
    block.dependencies.push_back({{kept}, {other}});
    block.never_null.insert(other);
    if (join.join >= JoinKind::left) continue;
    block.dependencies.push_back({{other}, {kept}});
    block.never_null.insert(kept);
  }
  merged.fields.insert(merged.fields.end(), rest.fields.begin(), rest.fields.end());
  return merged;
}

Relation& Binder::relation_of(const catalog::Table* table, const sql::Name& name) {
  Relation& relation = relations_.emplace_back(Relation{name.text, name.span, table});
  relation.open = table == nullptr || table->columns.empty();
  if (table == nullptr) return relation;
  if (relation.open) unchecked(fmt::format("The columns of '{}' are not known", table->name));
  relation.fields.reserve(table->columns.size());
  for (const catalog::Column& column : table->columns) relation.fields.push_back({column.name, &relation, &column});
  return relation;
}

Relation& Binder::bind_table(const sql::Source& source, Block& block) {
  if (Relation* common = bind_common_table(source, block)) return *common;
  const sql::Name& name = source.table.name;
  const bool is_file = dialect_.duckdb && (name.quote == '\'' || name.text.find('.') != std::string_view::npos) &&
                       schema_.find("", name.text) == nullptr;
  if (is_file) unchecked("It reads a file, whose columns are not known");
  Relation& relation = relation_of(is_file ? nullptr : find_table(source.table), name);
  if (relation.table == nullptr) return relation;
  learn_keys(relation, block);
  if (derived_depth_ == 0) direct_reads_.emplace_back(&relation, &block);
  std::vector<std::string_view> indexes;
  for (const sql::Name& hint : source.index_hints) {
    for (const catalog::Index& index : relation.table->indexes) indexes.push_back(index.name);
    // MySQL takes the start of a name for the name.
    if (std::ranges::any_of(
            indexes, [&](std::string_view index) { return iequals(index.substr(0, hint.text.size()), hint.text); }))
      continue;
    report(kind::kInvalid, hint.span, hint.text, fmt::format("Table '{}' has no index '{}'", name.text, hint.text),
           nearest(hint.text, indexes));
  }
  return relation;
}

Relation* Binder::bind_common_table(const sql::Source& source, Block& block) {
  const sql::Name& name = source.table.name;
  if (!source.table.schema.empty()) return nullptr;
  for (CommonTable& table : std::views::reverse(common_tables_)) {
    const sql::CommonTable& definition = *table.definition;
    if (!(dialect_.mariadb ? same_column(definition.name.text, name.text)
                           : same_table(definition.name.text, name.text)))
      continue;
    needed_.push_back(&table);
    Relation& relation = relations_.emplace_back(Relation{name.text, name.span});
    const bool is_inside = table.in_progress && definition.body->query != nullptr &&
                           name.span.offset >= definition.body->query->span.offset &&
                           name.span.offset < definition.body->query->span.end();
    if (is_inside && block.recurses && !dialect_.duckdb)
      invalid(name.span, fmt::format("The recursive part of '{}' may name it only once", name.text));
    block.recurses |= is_inside;
    if (table.result != nullptr) {
      take_outputs(relation, *table.result, definition.column_names, block);
    } else if (is_inside && !dialect_.duckdb && (!dialect_.mariadb || definition.body->query->operands.size() < 2)) {
      invalid(name.span,
              fmt::format("'{}' refers to itself, which it may only do after a first query and UNION", name.text));
    }
    relation.open |= table.result == nullptr || definition.extended;
    return &relation;
  }
  return nullptr;
}

Relation& Binder::bind_derived(const sql::Source& source, Block& block) {
  const Clause clause = std::exchange(block.clause, Clause::from);
  const bool lateral = source.lateral || dialect_.duckdb;
  // A derived table sees the queries around its own query, but on MariaDB not even those.
  Block* outer = lateral ? &block : dialect_.mariadb ? nullptr : block.outer;
  ++derived_depth_;
  const Block& result = bind_query(*source.query, outer);
  --derived_depth_;
  block.clause = clause;
  Relation& relation =
      relations_.emplace_back(Relation{source.alias.text, source.alias.empty() ? source.span : source.alias.span});
  if (source.alias.empty() && (dialect_.mysql || (dialect_.postgres && dialect_.version < 160000))) {
    report(kind::kInvalid, {source.span.end() - 1, 1}, "", "A subquery in FROM needs an alias", {") AS t"});
  }
  take_outputs(relation, result, source.column_names, block);
  return relation;
}

Relation& Binder::bind_table_function(const sql::Source& source, Block& block) {
  if (source.left != nullptr) bind_source(*source.left, block);
  if (source.call != nullptr) bind_clause(source.call, block, Clause::from);
  Relation& relation = relations_.emplace_back(Relation{source.table.name.text, source.span});
  relation.open = !dialect_.mysql;
  if (source.left != nullptr) unchecked("The columns that PIVOT makes depend on the rows");
  if (dialect_.mysql && source.alias.empty()) invalid(source.span, "JSON_TABLE needs an alias");
  for (const sql::Name& name : source.column_names) relation.fields.push_back({name.text, &relation});
  return relation;
}

void Binder::take_outputs(Relation& relation, const Block& result, const std::vector<sql::Name>& names, Block& block) {
  const std::vector<Output>& outputs = result.outputs;
  count_columns(outputs.size() + result.dependencies.size() + result.never_null.size());
  const bool fits = names.empty() || result.open || dialect_.duckdb ||
                    (dialect_.postgres ? names.size() <= outputs.size() : names.size() == outputs.size());
  if (!fits)
    invalid(names.front().span,
            fmt::format("{} columns are named, but the query has {}", names.size(), outputs.size()));
  relation.open = result.open && (names.empty() || dialect_.postgres_like);
  std::unordered_set<std::string_view, sql::CaselessHash, sql::CaselessEqual> seen;
  relation.fields.reserve(std::max(outputs.size(), names.size()));
  for (size_t i = 0; i < std::max(outputs.size(), names.size()); ++i) {
    std::string_view name = i < names.size() ? names[i].text : outputs[i].name;
    if (!seen.insert(name).second && !dialect_.postgres) {
      if (dialect_.mysql &&
          (i < names.size() || outputs[i].aliased || outputs[i].field != nullptr || !dialect_.mariadb)) {
        report(kind::kInvalid, i < names.size() ? names[i].span : outputs[i].expr->span, name,
               fmt::format("The subquery has two columns named '{}'; give one an alias", name));
      }
      name = made_names_.emplace_back(fmt::format("{}{}1", name, dialect_.sqlite ? ':' : '_'));
    }
    relation.fields.push_back({name, &relation, nullptr, i < outputs.size() ? outputs[i].field : nullptr});
  }
  if (dialect_.mysql && fits && !result.open) learn_derived(relation, result, block);
}

bool Binder::may_be_unread(const sql::TableName& name) {
  std::vector<std::string_view> places{name.schema.text};
  if (name.schema.empty()) places.assign(schema_.search_path().begin(), schema_.search_path().end());
  if (name.schema.empty() && !dialect_.mysql && name.name.text.starts_with("pg_")) places.emplace_back("pg_catalog");
  for (const std::string_view place : places) {
    const std::string* unread = schema_.unread(place);
    if (unread == nullptr || (*unread == "pg_catalog" && !name.name.text.starts_with("pg_"))) continue;
    if (std::ranges::count(report_.schemas_to_read, *unread) == 0) report_.schemas_to_read.push_back(*unread);
    unchecked(fmt::format("The tables of '{}' have not been read", *unread));
    return true;
  }
  const std::string start = lower(name.name.text.substr(0, 7));
  const bool is_engines_own = (dialect_.sqlite || dialect_.duckdb) &&
                              (sql::among(start, "sqlite_ pragma_ duckdb_ dbstat") || start.starts_with("pg_") ||
                               iequals(name.schema.text, "information_schema"));
  // DuckDB's two-part name may start with the database.
  const bool is_in_database = dialect_.duckdb && !name.schema.empty() && !schema_.is_read(name.schema.text) &&
                              schema_.find("", name.name.text) != nullptr;
  if (!is_engines_own && !is_in_database && !schema_.is_uncertain()) return false;
  unchecked(fmt::format("The columns of '{}' are not known", name.name.text));
  return true;
}

const catalog::Table* Binder::find_table(const sql::TableName& name) {
  const catalog::Table* table = schema_.find(name.schema.text, name.name.text);
  if (table == nullptr) {
    if (!may_be_unread(name)) report_unknown_table(name);
    return nullptr;
  }
  if (const catalog::Table* listed = schema_.catalog().find(table->schema, table->name)) {
    std::string shown = schema_.catalog().display_name(*listed);
    if (std::ranges::count(report_.tables, shown) == 0) report_.tables.push_back(std::move(shown));
  }
  return table;
}

void Binder::report_unknown_table(const sql::TableName& name) {
  if (report_.findings.size() >= kMaxFindings) return;
  const catalog::Catalog& catalog = schema_.catalog();
  std::vector<std::string_view> candidates;
  candidates.reserve(common_tables_.size() + catalog.tables().size());
  for (const CommonTable& table : common_tables_) candidates.push_back(table.definition->name.text);
  for (const catalog::Table& table : catalog.tables()) candidates.push_back(table.name);
  std::vector<std::string> suggestions = nearest(name.name.text, candidates);
  for (std::string& near : suggestions) {
    const auto table = std::ranges::find(catalog.tables(), near, &catalog::Table::name);
    const bool elsewhere = table != catalog.tables().end() && schema_.find("", near) == nullptr;
    near = elsewhere ? quoted(table->schema) + "." + quoted(near) : quoted(near);
  }
  const std::string written =
      name.schema.empty() ? std::string(name.name.text) : fmt::format("{}.{}", name.schema.text, name.name.text);
  std::string message = fmt::format("Unknown table '{}'", written);
  if (name.schema.empty() && schema_.search_path().empty()) message += ": no database is selected";
  if (!name.schema.empty() && !schema_.is_read(name.schema.text))
    message += fmt::format(": there is no {} '{}'", dialect_.mysql ? "database" : "schema", name.schema.text);
  report(kind::kUnknownTable, span_of(name), written, std::move(message), std::move(suggestions));
}

}  // namespace querent::check
