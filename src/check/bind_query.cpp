#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "check/binder.h"

namespace querent::check {

using sql::ExprKind;

void Binder::enter(const sql::With& with, Block* outer) {
  const size_t first = common_tables_.size();
  limit_list(first + with.tables.size());
  // SQLite, and PostgreSQL under RECURSIVE, let one refer to another that is defined after it.
  const bool sees_all = dialect_.sqlite || (with.recursive && !dialect_.mysql_since(0));
  for (const sql::CommonTable& table : with.tables) {
    if (sees_all) common_tables_.push_back({&table, common_tables_.size()});
  }
  for (size_t i = 0; i < with.tables.size(); ++i) {
    const sql::CommonTable& table = with.tables[i];
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (same_table(with.tables[earlier].name.text, table.name.text))
        invalid(table.name.span, fmt::format("WITH defines '{}' twice", table.name.text));
    }
    if (with.recursive && !sees_all) common_tables_.push_back({&table, common_tables_.size()});
    std::vector<Finding> findings;
    findings.swap(report_.findings);
    std::vector<CommonTable*> needed = std::exchange(needed_, {});
    ++derived_depth_;
    const Block& result = bind_statement(*table.body, outer);
    --derived_depth_;
    if (dialect_.mariadb)
      take_outputs(relations_.emplace_back(Relation{table.name.text, table.name.span}), result, table.column_names,
                   open_block(nullptr));
    findings.swap(report_.findings);
    if (common_tables_.size() == first + i) common_tables_.push_back({&table, common_tables_.size()});
    CommonTable& bound = common_tables_[first + i];
    bound.result = &result;
    bound.in_progress = false;
    bound.needs = std::exchange(needed_, std::move(needed));
    std::erase(bound.needs, &bound);
    bound.findings = std::move(findings);
  }
}

void Binder::leave(size_t common_tables) {
  if (common_tables_.size() == common_tables) return;
  std::vector<CommonTable*> pending = std::exchange(needed_, {});
  const auto own = std::ranges::subrange(common_tables_.begin() + common_tables, common_tables_.end());
  while (!pending.empty()) {
    CommonTable* table = pending.back();
    pending.pop_back();
    if (table->place < common_tables) {
      needed_.push_back(table);
    } else if (!std::exchange(table->used, true)) {
      pending.insert(pending.end(), table->needs.begin(), table->needs.end());
    }
  }
  for (const CommonTable& table : own) {
    for (const Finding& finding : table.findings) {
      const sql::Span span{finding.offset, finding.length};
      if (table.used || dialect_.postgres || dialect_.mariadb) {
        report(finding.kind, span, finding.name, finding.message, finding.suggestions);
      } else {
        warn("unused-with", span,
             fmt::format("{} (in '{}', which is never used)", finding.message, table.definition->name.text),
             finding.suggestions);
      }
    }
  }
  common_tables_.resize(common_tables);
}

Block& Binder::bind_query(const sql::Query& query, Block* outer) {
  const size_t in_scope = common_tables_.size();
  limit_list(query.order_by.size());
  enter(query.with, outer);
  Block& result =
      query.select != nullptr ? bind_select(*query.select, query.order_by, outer) : bind_operands(query, outer);
  for (const Expr* bound : query.bounds) {
    if (bound->kind != ExprKind::number) bind_clause(bound, open_block(outer), Clause::other);
  }
  for (const sql::Name& table : query.locked_tables) {
    if (std::ranges::none_of(result.rows.relations,
                             [&](const Relation* relation) { return same_table(relation->name, table.text); })) {
      report(kind::kUnknownTable, table.span, table.text,
             fmt::format("'{}' is not in this query's FROM clause", table.text));
    }
  }
  leave(in_scope);
  return result;
}

Block& Binder::bind_operands(const sql::Query& query, Block* outer) {
  const sql::Query& first = *query.operands.front();
  if (query.operands.size() == 1 && query.order_by.empty()) return bind_query(first, outer);
  if (query.operands.size() == 1 && first.select != nullptr && first.with.tables.empty() && first.order_by.empty() &&
      !first.has_limit) {
    return bind_select(*first.select, query.order_by, outer);
  }
  std::vector<Block*> parts;
  Block& result = open_block(outer);
  for (const sql::Query* operand : query.operands) {
    Block& part = *parts.emplace_back(&bind_query(*operand, outer));
    result.open |= part.open || query.by_name;
    if (parts.size() == 1) {
      for (const Output& output : part.outputs) result.outputs.push_back({output.name, output.expr, nullptr, true});
      for (CommonTable& table : common_tables_) {
        if (table.definition->body->query == &query) table.result = &result;
      }
    } else if (part.recurses &&
               (part.aggregated || (dialect_.mysql && (part.windows > 0 || !part.group_keys.empty()))) &&
               !dialect_.duckdb) {
      invalid(operand->span, "The recursive part of a WITH table cannot aggregate");
    } else if (!result.open && part.outputs.size() != result.outputs.size()) {
      invalid(operand->span, fmt::format("This query has {} columns, but the first of the set operation has {}",
                                         part.outputs.size(), result.outputs.size()));
    }
  }
  bind_compound_order(query, result, parts);
  return result;
}

void Binder::bind_compound_order(const sql::Query& query, Block& result, std::span<Block* const> parts) {
  if (query.order_by.empty()) return;
  Relation& columns = relations_.emplace_back();
  columns.open = result.open;
  for (const Output& output : result.outputs) columns.fields.push_back({output.name, &columns});
  Block& block = open_block(result.outer);
  block.rows = rows_of(columns);
  block.open = result.open;
  block.outputs = result.outputs;
  for (const Expr* key : query.order_by) {
    // SQLite and DuckDB also take what any of the queries selects, as it is written there.
    const auto selects_key = [&](const Block* part) {
      return std::ranges::any_of(part->outputs, [&](const Output& output) {
        return iequals(text_of(output.expr->span), text_of(key->span)) ||
               (key->kind == ExprKind::column &&
                (same_column(output.name, key->name.text) ||
                 (output.field != nullptr && same_column(output.field->name, key->name.text))));
      });
    };
    if ((dialect_.sqlite || dialect_.duckdb) && std::ranges::any_of(parts, selects_key)) continue;
    const bool is_plain = key->kind == ExprKind::column || key->kind == ExprKind::number ||
                          key->kind == ExprKind::constant || key->name.text == "collate";
    if (!dialect_.mysql && !is_plain && parts.size() > 1) {
      invalid(key->span, "After a set operation, ORDER BY takes only the names or numbers of the result's columns");
      continue;
    }
    const Output sorted = bind_key(*key, block, Clause::order_by);
    if (sorted.has_aggregate || sorted.has_window)
      invalid(key->span, "After a set operation, ORDER BY cannot hold an aggregate or a window function");
  }
}

Block& Binder::bind_select(const sql::Select& select, std::span<Expr* const> order_by, Block* outer) {
  limit_list(std::max(select.items.size(), select.group_by.size()));
  Block& block = open_block(outer);
  block.select = &select;
  block.in_exists = std::exchange(in_exists_, false);
  if (select.from != nullptr) bind_from(*select.from, block);
  if (select.rows.empty()) {
    bind_items(select.items, block);
  } else {
    bind_values(select, block);
  }
  if (dialect_.sqlite) bind_late_conditions(select.from, block);
  bind_clause(select.where, block, Clause::where);
  learn_equalities(select.where, block, nullptr);
  for (const Expr* key : select.group_by) {
    const Output& bound = block.group_keys.emplace_back(bind_key(*key, block, Clause::group_by));
    if (bound.has_aggregate || bound.has_window) {
      report(kind::kGrouping, key->span, text_of(key->span),
             fmt::format("Cannot group on '{}', which holds an aggregate or a window function", text_of(key->span)));
    }
  }
  bind_clause(select.having, block, Clause::having);
  block.clause = Clause::window;
  for (const sql::Window* window : select.windows) bind_window(*window, block);
  bind_clause(select.qualify, block, Clause::order_by);
  for (const Expr* key : select.distinct_on) bind_key(*key, block, Clause::order_by);
  for (const Expr* key : order_by) bind_key(*key, block, Clause::order_by);
  check_grouping(block);
  if (select.distinct && select.distinct_on.empty()) check_distinct_order(block, order_by);
  if (select.from != nullptr) warn_of_cross_joins(*select.from, block);
  return block;
}

void Binder::bind_values(const sql::Select& select, Block& block) {
  const std::vector<Expr*>& first = select.rows.front()->args;
  block.clause = Clause::other;
  for (const Expr* row : select.rows) {
    bind_scalars(row->args, block);
    if (row->args.size() != first.size())
      invalid(row->span, fmt::format("This row has {} values, but the first has {}", row->args.size(), first.size()));
  }
  for (size_t i = 0; i < first.size(); ++i) {
    std::string_view name = output_name(*first[i]);
    if (!dialect_.mariadb)
      name = made_names_.emplace_back(dialect_.mysql    ? fmt::format("column_{}", i)
                                      : dialect_.duckdb ? fmt::format("col{}", i)
                                                        : fmt::format("column{}", i + 1));
    block.outputs.push_back({name, first[i], nullptr, true});
  }
}

void Binder::bind_items(const std::vector<sql::SelectItem>& items, Block& block) {
  block.clause = Clause::select;
  for (const auto& [expr, alias] : items) {
    block.item = expr;
    if (expr->kind == ExprKind::star) {
      for (const Field* field : expand_star(*expr, block))
        block.outputs.push_back({.name = field->name, .expr = expr, .field = field, .sources = {field}});
      continue;
    }
    const int aggregates = block.aggregates;
    const int windows = block.windows;
    const size_t first_use = uses_.size();
    bind_scalar(*expr, block);
    // A composite's `.*`, and DuckDB's COLUMNS and UNNEST, stand for any number of columns.
    block.open |= expr->table.text == "*" || (dialect_.duckdb && expr->kind == ExprKind::call &&
                                              iequals(expr->name.text, "unnest") && alias.empty());
    const bool aliased = alias.span.length > 0;
    block.outputs.push_back({aliased ? alias.text : output_name(*expr), expr, meanings_[expr->id].field, aliased,
                             block.aggregates > aggregates, block.windows > windows, fields_used(block, first_use)});
  }
}

std::string_view Binder::output_name(const Expr& expr) const {
  if (expr.kind == ExprKind::column) return expr.name.text;
  if (!dialect_.postgres) return dialect_.mysql && expr.kind == ExprKind::string ? expr.name.text : text_of(expr.span);
  if (expr.kind == ExprKind::call || expr.name.text == "array") return expr.name.text;
  if (expr.kind == ExprKind::exists) return "exists";
  if (expr.kind == ExprKind::constant && expr.name.quote == 0) return expr.name.text;
  if (expr.kind == ExprKind::subquery && expr.query->select != nullptr && !expr.query->select->items.empty()) {
    const sql::SelectItem& item = expr.query->select->items.front();
    return item.alias.empty() ? output_name(*item.expr) : item.alias.text;
  }
  if (expr.name.text == ".") return expr.table.text;
  if (expr.name.text != "cast" && expr.name.text != "case" && expr.name.text != "[") return "?column?";
  const std::string_view inner = output_name(*expr.args[expr.name.text == "case" ? expr.args.size() - 1 : 0]);
  return inner != "?column?" ? inner : expr.name.text == "cast" ? expr.table.text : expr.name.text;
}

void Binder::bind_clause(const Expr* expr, Block& block, Clause clause) {
  if (expr == nullptr) return;
  block.clause = clause;
  block.item = expr;
  bind_scalar(*expr, block);
}

/// The select item that an unqualified name stands for, or null. An alias beats a column's own name.
const Output* Binder::output_named(const Expr& name, const Block& block) {
  const Output* found = nullptr;
  for (const Output& output : block.outputs) {
    if (!same_column(output.name, name.name.text)) continue;
    if (dialect_.sqlite && !output.aliased && output.expr->kind != ExprKind::star) continue;
    if (found == nullptr) found = &output;
    if (dialect_.sqlite || dialect_.duckdb ||
        (dialect_.mysql && found->field == nullptr && found->expr->kind != ExprKind::column))
      break;
    if (same_output(*found, output)) continue;
    if (dialect_.mysql && output.field == nullptr) return &output;
    report(kind::kAmbiguousColumn, name.span, name.name.text,
           fmt::format("'{}' is ambiguous: the select list has two columns of that name", name.name.text));
  }
  return found;
}

/// A key of GROUP BY or ORDER BY, which may stand for a select item by its number or name.
Output Binder::bind_key(const Expr& key, Block& block, Clause clause) {
  block.clause = clause;
  const auto stands_for = [&](const Output& output) {
    meanings_[key.id] = {output.field, output.expr};
    return output;
  };
  if (const auto place = key.kind == ExprKind::number ? parse_number<uint32_t>(key.name.text) : std::nullopt) {
    if (*place >= 1 && *place <= block.outputs.size()) return stands_for(block.outputs[*place - 1]);
    if (!block.open)
      report(kind::kUnknownColumn, key.span, key.name.text,
             fmt::format("There is no column {}: the select list has {}", *place, block.outputs.size()));
    return {{}, &key};
  }
  if (key.kind == ExprKind::column && key.table.empty()) {
    const Field* field = nullptr;
    const Lookup in_from = clause == Clause::group_by ? find_field(key, block, field) : Lookup::missing;
    const bool from_wins = dialect_.mysql ? in_from == Lookup::found : in_from != Lookup::missing;
    const Output* output = from_wins && !dialect_.mysql ? nullptr : output_named(key, block);
    if (output != nullptr && !from_wins) return stands_for(*output);
  }
  if (dialect_.postgres && key.kind == ExprKind::string)
    invalid(key.span, "A string is no key to group or sort by; a name takes double quotes");
  const int aggregates = block.aggregates;
  const int windows = block.windows;
  bind_clause(&key, block, clause);
  return {key.name.text, &key, meanings_[key.id].field, false, block.aggregates > aggregates, block.windows > windows};
}

}  // namespace querent::check
