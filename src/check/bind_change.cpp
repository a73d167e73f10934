#include <algorithm>
#include <utility>

#include "base/text.h"
#include "check/binder.h"

namespace querent::check {

using sql::StatementKind;

Block& Binder::bind_statement(const sql::Statement& statement, Block* outer) {
  if (statement.kind == StatementKind::query) return bind_query(*statement.query, outer);
  const size_t in_scope = common_tables_.size();
  enter(statement.with, outer);
  Block& block = open_block(outer);
  switch (statement.kind) {
    case StatementKind::insert: bind_insert(statement, block); break;
    case StatementKind::update:
    case StatementKind::erase: bind_update_or_delete(statement, block); break;
    case StatementKind::explain: {
      // What is only explained changes nothing for the statements after it.
      const StatementKind inner = statement.inner->kind;
      if (inner > StatementKind::erase) unchecked("Only a query or a change of rows is checked after EXPLAIN");
      if (inner <= StatementKind::erase) bind_statement(*statement.inner, outer);
      break;
    }
    case StatementKind::create_table:
    case StatementKind::create_view: bind_create(statement); break;
    case StatementKind::alter_table: bind_alter(statement); break;
    default: bind_other(statement);
  }
  bind_items(statement.returning, block);
  leave(in_scope);
  return block;
}

const Field* Binder::field_named(const sql::Name& name, const Relation& relation) {
  std::vector<std::string_view> names;
  for (const Field& field : relation.fields) {
    if (same_column(field.name, name.text)) return &field;
    names.push_back(field.name);
  }
  if (!relation.open && !(dialect_.sqlite && iequals(name.text, "rowid"))) {
    report(kind::kUnknownColumn, name.span, name.text,
           fmt::format("Table '{}' has no column '{}'", relation.name, name.text), nearest(name.text, names));
  }
  return nullptr;
}

void Binder::bind_insert(const sql::Statement& insert, Block& block) {
  Relation& table = relation_of(find_table(insert.target->table),
                                insert.target->alias.empty() ? insert.target->table.name : insert.target->alias);
  block.rows = rows_of(table);
  std::vector<const Field*> targets;
  targets.reserve(insert.columns.size());
  for (const sql::Name& name : insert.columns) targets.push_back(field_named(name, table));
  if (!insert.assignments.empty()) targets = bind_assignments(insert.assignments, block.rows, block);
  std::unordered_set<const Field*> seen;
  for (size_t i = 0; i < targets.size() && !dialect_.sqlite; ++i) {
    if (targets[i] == nullptr || seen.insert(targets[i]).second) continue;
    invalid(insert.assignments.empty() ? insert.columns[i].span : insert.assignments[i].target->span,
            fmt::format("Column '{}' is named twice", targets[i]->name));
  }
  const bool named = !targets.empty();
  for (const Field& field : table.fields) {
    const catalog::Column& column = *field.column;
    if (!named && !column.invisible && (!column.generated || dialect_.mysql || dialect_.postgres))
      targets.push_back(&field);
    const bool is_needed = !column.nullable && !column.default_value && !column.auto_increment && !column.generated &&
                           !column.type.starts_with("enum") && !(dialect_.sqlite && column.primary_key);
    if (named && is_needed && !insert.conditional && report_.findings.empty() &&
        std::ranges::count(targets, &field) == 0) {
      warn("missing-value", table.span,
           fmt::format("Column '{}' is NOT NULL and has no default, but is given no value", column.name));
    }
  }
  if (insert.query != nullptr) bind_inserted(insert, targets, block);
  bind_upsert(insert, targets, block);
  block.rows = rows_of(table);
  if (insert.query == nullptr || (insert.query->select != nullptr && !insert.query->select->rows.empty()))
    check_not_reread(table, block);
}

void Binder::bind_inserted(const sql::Statement& insert, const std::vector<const Field*>& targets, Block& block) {
  const bool named = !insert.columns.empty();
  const auto check_count = [&](size_t given, sql::Span span) {
    const bool may_be_fewer = !named && (dialect_.postgres || (dialect_.mysql && given == 0));
    if (given == targets.size() || (may_be_fewer && given < targets.size()) || insert.partial ||
        (!named && block.rows.open()))
      return;
    report(kind::kInvalid, span, "", fmt::format("{} values are given for {} columns", given, targets.size()));
  };
  const sql::Select* select = insert.query->select;
  if (select == nullptr || select->rows.empty()) {
    const Block& result = bind_query(*insert.query, block.outer);
    if (!result.open) check_count(result.outputs.size(), insert.query->span);
    // ON DUPLICATE KEY UPDATE also sees the tables that the rows come from.
    if (dialect_.mysql && !result.aggregated && result.group_keys.empty()) block.rows.add(result.rows);
    return;
  }
  Block& scope = dialect_.mysql ? block : open_block(block.outer);
  scope.clause = Clause::other;
  for (const Expr* row : select->rows) {
    bind_scalars(row->args, scope);
    check_count(row->args.size(), row->span);
    for (size_t i = 0; i < targets.size() && row->args.size() == targets.size(); ++i) {
      if (targets[i] != nullptr) check_stored(targets[i]->column, *row->args[i]);
    }
  }
}

void Binder::bind_upsert(const sql::Statement& insert, const std::vector<const Field*>& targets, Block& block) {
  const Relation& table = *block.rows.relations.front();
  for (const Expr* key : insert.conflict_keys) bind_clause(key, block, Clause::other);
  if (!dialect_.mysql || !insert.row_alias.empty()) {
    Relation& fresh = relations_.emplace_back(Relation{dialect_.mysql ? insert.row_alias.text : "excluded"});
    fresh.open = table.open;
    for (const sql::Name& name : insert.row_alias_columns) fresh.fields.push_back({name.text, &fresh});
    for (const Field* field : dialect_.mysql ? targets : rows_of(table).fields) {
      if (insert.row_alias_columns.empty() && field != nullptr)
        fresh.fields.push_back({field->name, &fresh, field->column});
    }
    const Rowset rows = rows_of(fresh);
    block.rows.add(dialect_.mysql || dialect_.postgres ? rows : Rowset{rows.relations});
  }
  upserted_ = &table;
  bind_assignments(insert.on_conflict, rows_of(table), block);
  upserted_ = nullptr;
  bind_clause(insert.where, block, Clause::where);
}

std::vector<const Field*> Binder::bind_assignments(const std::vector<sql::Assignment>& assignments,
                                                   const Rowset& targets, Block& block) {
  std::vector<const Field*> assigned;
  Block& scope = open_block(nullptr);
  scope.rows = targets;
  scope.clause = Clause::other;
  block.clause = Clause::other;
  for (const auto& [target, value] : assignments) {
    if (!dialect_.mysql && target->kind == sql::ExprKind::column && !target->table.empty()) {
      field_named(target->table, *targets.relations.front());
      bind_scalar(*value, block);
      continue;
    }
    const int width = bind_expression(*target, scope);
    expect_width(*value, bind_expression(*value, block), width);
    const Field* field = assigned.emplace_back(meanings_[target->id].field);
    if (field == nullptr) continue;
    check_stored(field->column, *value);
    if (field->relation->table == nullptr)
      invalid(target->span, fmt::format("'{}' is a subquery, which cannot be updated", field->relation->name));
  }
  return assigned;
}

void Binder::bind_update_or_delete(const sql::Statement& statement, Block& block) {
  bind_from(*statement.target, block);
  const Rowset targets = block.rows;
  if (statement.from != nullptr) bind_from(*statement.from, block);
  if (dialect_.sqlite) bind_late_conditions(statement.from, block);
  std::vector<const Relation*> written;
  for (const Field* field : bind_assignments(statement.assignments, targets, block)) {
    if (field != nullptr) written.push_back(field->relation);
  }
  if (statement.kind == StatementKind::erase && statement.tables.empty()) written = targets.relations;
  for (const sql::TableName& table : statement.tables) {
    const auto found = std::ranges::find_if(
        targets.relations, [&](const Relation* relation) { return same_table(relation->name, table.name.text); });
    if (found != targets.relations.end()) {
      written.push_back(*found);
    } else {
      report(kind::kUnknownTable, table.name.span, table.name.text,
             fmt::format("'{}' is not among the tables of this DELETE", table.name.text));
    }
  }
  bind_clause(statement.where, block, Clause::where);
  for (const Expr* key : statement.order_by) bind_clause(key, block, Clause::other);
  const bool joins = targets.relations.size() > 1;
  if (joins && dialect_.mysql_since(0) && (statement.has_limit || !statement.order_by.empty()))
    invalid(statement.verb.span, "An UPDATE of joined tables takes no ORDER BY or LIMIT");
  for (const Relation* relation : written) {
    if (dialect_.mysql && statement.kind == StatementKind::erase && relation->table == nullptr && !relation->open)
      invalid(relation->span, fmt::format("'{}' is a subquery, which has no rows to delete", relation->name));
    check_not_reread(*relation, block);
  }
  if (statement.where == nullptr && !statement.has_limit && !joins) {
    warn("no-where", statement.verb.span,
         fmt::format("Without WHERE, this {} every row",
                     statement.kind == StatementKind::erase ? "deletes" : "updates"));
  }
}

/// MySQL does not let a subquery read the table that is being written, unless through a derived table.
void Binder::check_not_reread(const Relation& target, const Block& block) {
  if (!dialect_.mysql_since(0) || target.table == nullptr) return;
  for (const auto& [relation, reader] : direct_reads_) {
    if (relation->table != target.table || reader == &block) continue;
    report(kind::kInvalid, relation->span, target.table->name,
           fmt::format("A subquery cannot read '{}' while it is being changed; wrap it in (SELECT * FROM (...) AS t)",
                       target.table->name));
  }
}

}  // namespace querent::check
