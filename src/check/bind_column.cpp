#include <algorithm>

#include "base/text.h"
#include "check/binder.h"
#include "sql/words.h"

namespace querent::check {
namespace {

std::string written_name(const sql::Expr& column) {
  std::string name;
  for (const sql::Name& part : {column.schema, column.table}) {
    if (!part.empty()) name.append(part.text).append(".");
  }
  return name.append(column.name.text);
}

}  // namespace

bool Binder::names_relation(const Expr& column, const Relation& relation) const {
  const bool caseless =
      relation.table != nullptr && dialect_.mysql && iequals(relation.table->schema, "information_schema");
  if (!(caseless ? iequals(relation.name, column.table.text) : same_table(relation.name, column.table.text)))
    return false;
  if (column.schema.empty() || dialect_.duckdb) return true;
  if (relation.table == nullptr) return relation.open || dialect_.mysql;
  return (caseless || same_table(relation.table->schema, column.schema.text)) &&
         !(dialect_.postgres && relation.aliased);
}

/// `found` stays null where the name can only be in a relation whose columns are not known.
Binder::Lookup Binder::find_field(const Expr& column, const Block& block, const Field*& found) const {
  size_t matches = 0;
  bool open = false;
  const auto consider = [&](const Field& field) {
    if (same_column(field.name, column.name.text) && matches++ == 0) found = &field;
  };
  if (column.table.empty()) {
    for (const Field* field : block.rows.fields) consider(*field);
    open = matches == 0 && block.rows.open();
  } else {
    for (const Relation* relation : block.rows.relations) {
      if (!names_relation(column, *relation)) continue;
      std::ranges::for_each(relation->fields, consider);
      open |= relation->open;
    }
  }
  // In SQLite, a column that USING has merged is one column under any name.
  if (matches > 1 && dialect_.sqlite && !column.table.empty() &&
      std::ranges::count_if(block.rows.fields,
                            [&](const Field* field) { return same_column(field->name, column.name.text); }) == 1) {
    return Lookup::found;
  }
  return matches > 1 ? Lookup::ambiguous : matches == 1 || open ? Lookup::found : Lookup::missing;
}

void Binder::use(const Expr& expr, const Field& field, Block& owner) {
  if (expr.kind == sql::ExprKind::column) meanings_[expr.id].field = &field;
  uses_.push_back({&expr, &field, &owner, owner.clause, owner.item});
}

void Binder::bind_column(const Expr& column, Block& block) {
  const std::string_view first_part = (!column.schema.empty()  ? column.schema
                                       : !column.table.empty() ? column.table
                                                               : column.name)
                                          .text;
  if (std::ranges::any_of(lambda_parameters_, [&](std::string_view name) { return iequals(name, first_part); })) return;
  const bool sees_only_results = dialect_.mysql && block.clause == Clause::having && block.open_aggregates == 0;
  if (sees_only_results && bind_in_having(column, block)) return;
  for (Block* scope = sees_only_results ? block.outer : &block; scope != nullptr; scope = scope->outer) {
    const Field* field = nullptr;
    const Lookup lookup = find_field(column, *scope, field);
    const bool alias_first =
        (dialect_.duckdb && (scope->clause == Clause::having || scope->clause == Clause::order_by) &&
         scope->open_aggregates == 0) ||
        (dialect_.mysql && scope != &block && scope->clause == Clause::having);
    if ((lookup == Lookup::missing || alias_first) && bind_alias(column, *scope, block)) return;
    // SQLite's sort and group keys see no outer query.
    if (lookup == Lookup::missing && dialect_.sqlite &&
        (scope->clause == Clause::group_by || scope->clause == Clause::order_by))
      break;
    if (lookup == Lookup::missing) continue;
    // An outer scope never breaks a tie.
    if (lookup == Lookup::ambiguous) report_ambiguous(column, *scope);
    if (lookup == Lookup::found && field != nullptr) use(column, *field, *scope);
    return;
  }
  if (!bind_window_alias(column, block) && !bind_implicit(column, block)) report_unknown_column(column, block);
}

/// Outside an aggregate, MySQL's HAVING sees what is selected or grouped by, and no other column.
bool Binder::bind_in_having(const Expr& column, Block& block) {
  const auto is_named = [&](const Output& output) {
    return output.field != nullptr && same_column(output.field->name, column.name.text) &&
           (column.table.empty() || names_relation(column, *output.field->relation));
  };
  const auto grouped = std::ranges::find_if(block.group_keys, is_named);
  const Output* found = column.table.empty() ? output_named(column, block) : nullptr;
  if (grouped != block.group_keys.end()) found = &*grouped;
  if (const auto selected = std::ranges::find_if(block.outputs, is_named);
      found == nullptr && selected != block.outputs.end())
    found = &*selected;
  if (found == nullptr) {
    const auto is_unresolved = [&](const Output& output) {
      return output.field == nullptr && output.expr->kind == sql::ExprKind::column &&
             same_column(output.expr->name.text, column.name.text);
    };
    return block.open || std::ranges::any_of(block.outputs, is_unresolved) ||
           std::ranges::any_of(block.group_keys, is_unresolved);
  }
  meanings_[column.id] = {found->field, found->expr};
  if (found->has_window)
    invalid(column.span, fmt::format("HAVING cannot use '{}', which holds a window function", column.name.text));
  return true;
}

/// Binds the name to a select item of `owner`, where the clause that `owner` is in may use one.
bool Binder::bind_alias(const Expr& column, Block& owner, const Block& from) {
  if (!column.table.empty() || dialect_.postgres) return false;
  const Clause clause = owner.clause;
  const bool is_late = clause == Clause::group_by || clause == Clause::having || clause == Clause::order_by;
  const bool allowed = dialect_.duckdb   ? clause != Clause::on && clause != Clause::from
                       : dialect_.sqlite ? clause != Clause::select && clause != Clause::from
                                         : is_late || (clause == Clause::select && &owner != &from);
  const Output* output = allowed ? output_named(column, owner) : nullptr;
  if (output == nullptr) return false;
  meanings_[column.id] = {output->field, output->expr};
  const bool is_early = clause == Clause::where || clause == Clause::on || clause == Clause::group_by;
  const bool nests = owner.open_aggregates > 0 || (dialect_.mariadb && clause == Clause::order_by && &owner == &from) ||
                     (dialect_.mysql && &owner != &from && (clause != Clause::having || from.clause != Clause::having));
  if ((output->has_aggregate && (is_early || nests)) ||
      (output->has_window && (is_early || clause == Clause::having || owner.open_aggregates > 0))) {
    report(
        kind::kGrouping, column.span, column.name.text,
        fmt::format("'{}' holds an aggregate or a window function, which is not computed yet here", column.name.text));
  }
  return true;
}

/// A window's key may use an alias from anywhere in the select list: on MySQL only as part of an expression.
bool Binder::bind_window_alias(const Expr& column, const Block& block) {
  if (!dialect_.mysql || block.window_key == nullptr || block.select == nullptr || !column.table.empty() ||
      (!dialect_.mariadb && block.window_key == &column))
    return false;
  const Output* earlier = output_named(column, block);
  if (dialect_.mariadb && block.window_key != &column && earlier != nullptr && earlier->has_aggregate) return false;
  return std::ranges::any_of(block.select->items, [&](const sql::SelectItem& item) {
    return same_column(item.alias.text, column.name.text) &&
           (column.span.offset < item.expr->span.offset || column.span.offset >= item.expr->span.end());
  });
}

/// Names that no table declares: system columns, whole rows, fields of a struct and SQLite's strings.
bool Binder::bind_implicit(const Expr& column, Block& block) {
  const std::string_view name = column.name.text;
  if (dialect_.sqlite && column.table.empty() && column.name.quote == '"') {
    warn("quoted-string", column.span, fmt::format("No column is named \"{}\", so SQLite reads it as a string", name));
    return true;
  }
  const bool is_system = sql::among(name, dialect_.mysql      ? "_rowid"
                                          : dialect_.postgres ? "ctid xmin xmax cmin cmax tableoid"
                                          : dialect_.sqlite   ? "rowid oid _rowid_"
                                                              : "rowid");
  for (Block* scope = &block; scope != nullptr; scope = scope->outer) {
    for (const Relation* relation : scope->rows.relations) {
      if (is_system && (relation->table != nullptr || dialect_.sqlite) &&
          (column.table.empty() || names_relation(column, *relation))) {
        // It may be another name for the primary key.
        for (const Field& field : relation->fields) {
          if (field.column != nullptr && field.column->primary_key && !dialect_.postgres_like)
            uses_.push_back({nullptr, &field, nullptr});
        }
        return true;
      }
      const bool is_placed = column.table.empty() ||
                             (relation->table != nullptr && same_table(relation->table->schema, column.table.text));
      if (dialect_.postgres_like && is_placed && same_table(relation->name, name)) {
        for (const Field& field : relation->fields) uses_.push_back({nullptr, &field, nullptr});
        return true;
      }
    }
  }
  if (!dialect_.duckdb || column.table.empty()) return false;
  const Expr whole{.kind = sql::ExprKind::column, .name = column.table, .table = column.schema};
  const Expr first{.kind = sql::ExprKind::column, .name = column.schema};
  for (Block* scope = &block; scope != nullptr; scope = scope->outer) {
    for (const Expr* part : {&whole, &first}) {
      const Field* field = nullptr;
      if (part->name.empty() || find_field(*part, *scope, field) == Lookup::missing) continue;
      if (field != nullptr) uses_.push_back({nullptr, field, nullptr});
      return true;
    }
  }
  return false;
}

std::vector<const Field*> Binder::expand_star(const Expr& star, Block& block) {
  std::vector<const Field*> fields;
  Block* owner = &block;
  if (star.table.empty()) {
    fields = block.rows.fields;
    block.open |= block.rows.open();
    if (block.rows.relations.empty() && !(dialect_.mysql && block.in_exists))
      invalid(star.span, "* needs a FROM clause");
  } else {
    const auto is_named = [&](const Relation* relation) { return names_relation(star, *relation); };
    while (owner != nullptr && std::ranges::none_of(owner->rows.relations, is_named))
      owner = dialect_.postgres_like ? owner->outer : nullptr;
    if (owner == nullptr) {
      block.open = true;
      const Expr whole{.kind = sql::ExprKind::column, .span = star.span, .name = star.table, .id = star.id};
      const Field* field = nullptr;
      if (dialect_.duckdb && find_field(whole, block, field) == Lookup::found) {
        if (field != nullptr) uses_.push_back({nullptr, field, nullptr});
      } else {
        report(kind::kUnknownTable, star.table.span, star.table.text,
               fmt::format("'{}' is not in this query's FROM clause", star.table.text));
      }
      return {};
    }
    const Relation& relation = **std::ranges::find_if(owner->rows.relations, is_named);
    fields = rows_of(relation).fields;
    block.open |= relation.open;
  }
  std::erase_if(fields, [](const Field* field) { return field->column != nullptr && field->column->invisible; });
  count_columns(fields.size());
  bind_scalars(star.extras, block);
  for (const Field* field : fields) {
    // EXCLUDE and its like leave a result that is not known, and that need not be grouped.
    star.starred ? uses_.push_back({nullptr, field, nullptr}) : use(star, *field, *owner);
  }
  block.open |= star.starred;
  return fields;
}

void Binder::report_ambiguous(const Expr& column, const Block& block) {
  std::vector<std::string> owners;
  std::vector<std::string> suggestions;
  for (const Field* field : block.rows.fields) {
    if (!same_column(field->name, column.name.text)) continue;
    owners.emplace_back(field->relation->name);
    if (column.table.empty()) suggestions.push_back(quoted(field->relation->name) + "." + quoted(field->name));
  }
  const std::string name = written_name(column);
  report(kind::kAmbiguousColumn, column.span, name,
         fmt::format("Column '{}' is ambiguous: it is in {}", name, join(owners, " and ")), std::move(suggestions));
}

/// Why a column that exists somewhere is not to be had here.
std::string Binder::whereabouts(const Expr& column, const Block& block) const {
  const Field* field = nullptr;
  if (block.clause == Clause::having && find_field(column, block, field) != Lookup::missing) {
    return ": outside an aggregate, HAVING sees only what is selected or grouped by";
  }
  const auto is_alias = [&](const Output& output) {
    return output.aliased && same_column(output.name, column.name.text);
  };
  if (column.table.empty() && std::ranges::any_of(block.outputs, is_alias))
    return ": an alias of the select list cannot be used here";

  std::string note;
  bool has_qualifier = column.table.empty();
  for (const Block* scope = &block; scope != nullptr && !has_qualifier; scope = scope->outer) {
    has_qualifier = std::ranges::any_of(scope->rows.relations,
                                        [&](const Relation* relation) { return names_relation(column, *relation); });
  }
  if (!has_qualifier)
    note = fmt::format(": no table is called '{}' {}", column.table.text,
                       block.clause == Clause::on ? "at this point of the join" : "here");
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> owners;
  for (const catalog::Table& table : schema_.catalog().tables()) {
    if (owners.size() > kMostNamed) return note;
    if (std::ranges::any_of(table.columns,
                            [&](const catalog::Column& own) { return iequals(own.name, column.name.text); }))
      owners.push_back(schema_.catalog().display_name(table));
  }
  return owners.empty() ? note : fmt::format("{}; a column of that name is in {}", note, join(owners, ", "));
}

void Binder::report_unknown_column(const Expr& column, const Block& block) {
  if (report_.findings.size() >= kMaxFindings) return;
  std::vector<std::string> moved;
  std::vector<std::string_view> near;
  for (const Block* scope = &block; scope != nullptr; scope = scope->outer) {
    for (const Relation* relation : scope->rows.relations) {
      const bool is_meant = column.table.empty() || names_relation(column, *relation);
      for (const Field& field : relation->fields) {
        if (is_meant && field.name != column.name.text) near.push_back(field.name);
        if (!is_meant && !relation->name.empty() && iequals(field.name, column.name.text))
          moved.push_back(quoted(relation->name) + "." + quoted(field.name));
      }
    }
  }
  for (const Output& output : block.outputs) {
    if (output.aliased && column.table.empty() && block.clause > Clause::select) near.push_back(output.name);
  }
  const bool keeps_qualifier = moved.empty();
  std::vector<std::string> suggestions = keeps_qualifier ? nearest(column.name.text, near) : std::move(moved);
  if (keeps_qualifier)
    std::ranges::transform(suggestions, suggestions.begin(), [this](const std::string& name) { return quoted(name); });
  const std::string name = written_name(column);
  std::string message = fmt::format("Unknown column '{}'{}", name, whereabouts(column, block));
  if (column.table.empty() && column.name.quote == '"' && suggestions.empty())
    message += "; a string takes single quotes";
  report(kind::kUnknownColumn, keeps_qualifier && !suggestions.empty() ? column.name.span : column.span, name,
         std::move(message), std::move(suggestions));
}

}  // namespace querent::check
