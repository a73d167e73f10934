#include <algorithm>
#include <utility>

#include "base/text.h"
#include "check/binder.h"
#include "check/habits.h"
#include "sql/builtins.h"
#include "sql/words.h"

namespace querent::check {
namespace {

bool takes_aggregates(Clause clause) { return clause >= Clause::select && clause <= Clause::order_by; }

std::string_view name_of(Clause clause) {
  switch (clause) {
    case Clause::on: return "ON";
    case Clause::where: return "WHERE";
    case Clause::group_by: return "GROUP BY";
    case Clause::having: return "HAVING";
    default: return "this place";
  }
}

}  // namespace

void Binder::bind_call(const Expr& call, Block& block) {
  const std::string_view name = call.name.text;
  const bool is_aggregate = resolve_function(call);
  if (call.window != nullptr) {
    bind_window_call(call, block);
  } else if (dialect_.mysql && upserted_ != nullptr && sql::among(name, "values value") && call.args.size() == 1 &&
             call.args.front()->kind == sql::ExprKind::column) {
    // VALUES(x) sees only the table that is written.
    field_named(call.args.front()->name, *upserted_);
  } else if (is_aggregate) {
    bind_aggregate(call, block);
  } else {
    if (call.schema.empty() && sql::is_window_function(name, dialect_) && (!call.special || dialect_.mariadb) &&
        !(dialect_.mariadb && iequals(name, "last_value"))) {
      report(kind::kInvalid, call.name.span, name, fmt::format("{} needs an OVER clause", upper(name)));
    }
    const size_t first_use = uses_.size();
    if (!dialect_.mysql && (iequals(name, "columns") || iequals(name, "unpack"))) {
      block.open = true;
      for (const Field* field : block.rows.fields) uses_.push_back({nullptr, field, nullptr});
    }
    bind_scalars(call.args, block);
    bind_scalars(call.extras, block);
    if (dialect_.mysql_since(0) && iequals(name, "grouping") && (block.select == nullptr || !block.select->rollup)) {
      report(kind::kGrouping, call.span, name, "GROUPING needs GROUP BY ... WITH ROLLUP");
    }
    // What a function that does not exist was meant to do is not known, so its arguments are not judged.
    const bool is_unknown =
        !report_.findings.empty() && std::ranges::any_of(report_.findings, [&](const Finding& finding) {
          return finding.offset == call.name.span.offset && finding.kind == kind::kUnknownFunction;
        });
    if (is_unknown || (dialect_.mysql && sql::among(name, "any_value default"))) {
      for (Use& use : std::span(uses_).subspan(first_use)) use.in_aggregate = true;
    }
  }
}

/// Reports a function that does not exist or does not take these arguments, and says whether it is an aggregate.
bool Binder::resolve_function(const Expr& call) {
  const std::string_view name = call.name.text;
  const bool is_own = call.schema.empty() || !dialect_.mysql;
  if (const auto arity = is_own ? sql::builtin_function(name, dialect_) : std::nullopt;
      arity && !(dialect_.sqlite && lacks_function(name))) {
    if (!call.special && !(call.starred && iequals(name, "count"))) check_arguments(call, arity->least, arity->most);
    const bool takes_pairs =
        dialect_.mysql &&
        sql::among(name, "json_object json_set json_insert json_replace json_array_append json_array_insert");
    if (takes_pairs && call.args.size() % 2 != static_cast<size_t>(arity->least % 2))
      invalid(call.name.span, fmt::format("{} takes its arguments in pairs", upper(name)));
    return (sql::is_builtin_aggregate(name, dialect_) &&
            (!dialect_.sqlite || call.args.size() < 2 || !sql::among(name, "min max"))) ||
           (call.special && !call.extras.empty() && !dialect_.mysql);
  }
  std::vector<const catalog::Function*> functions = schema_.catalog().functions_named(name);
  const std::string_view place = call.schema.empty() ? schema_.current() : call.schema.text;
  if (dialect_.mysql)
    std::erase_if(functions, [&](const catalog::Function* function) {
      return !function->schema.empty() && !same_table(function->schema, place);
    });
  if (functions.empty()) {
    if (schema_.unread(call.schema.text) != nullptr && dialect_.mysql) {
      may_be_unread({call.schema, call.name});
    } else if (schema_.is_uncertain() || (!dialect_.mysql && !lists_functions()) ||
               (dialect_.sqlite && iequals(name.substr(0, 7), "pragma_"))) {
      unchecked(fmt::format("Whether there is a function '{}' is not known", name));
    } else if (!schema_.has_made_function(name)) {
      report_unknown_function(call);
    }
    return sql::is_builtin_aggregate(name, dialect_);
  }
  if (dialect_.mysql && functions.front()->arguments)
    check_arguments(call, *functions.front()->arguments, *functions.front()->arguments);
  return std::ranges::any_of(functions, &catalog::Function::aggregate);
}

bool Binder::lists_functions() const {
  return std::ranges::any_of(schema_.catalog().contents().functions, &catalog::Function::built_in);
}

/// Some of SQLite's functions are there only in newer versions or certain builds.
bool Binder::lacks_function(std::string_view name) const {
  return lists_functions() && !sql::among(name, "json_each json_tree") &&
         schema_.catalog().functions_named(name).empty();
}

void Binder::check_arguments(const Expr& call, int least, int most) {
  const auto given = static_cast<int64_t>(call.args.size());
  if (dialect_.mysql && call.distinct && iequals(call.name.text, "count")) most = INT_MAX;
  if (given >= least && given <= most) return;
  const std::string wanted = least == most     ? std::to_string(least)
                             : most == INT_MAX ? fmt::format("at least {}", least)
                                               : fmt::format("{} to {}", least, most);
  std::string message =
      fmt::format("{} takes {} argument{}, not {}", upper(call.name.text), wanted, most == 1 ? "" : "s", given);
  std::vector<std::string> suggestions;
  if (const auto habit = function_habit(call.name.text, dialect_)) {
    message += fmt::format("; write {}", habit->usage);
    suggestions.emplace_back(habit->name);
  }
  report(kind::kInvalid, call.name.span, call.name.text, std::move(message), std::move(suggestions));
}

void Binder::report_unknown_function(const Expr& call) {
  if (report_.findings.size() >= kMaxFindings) return;
  const std::string_view name = call.name.text;
  std::string message = fmt::format("Unknown function '{}'", name);
  std::vector<std::string> suggestions;
  if (dialect_.sqlite && iequals(name, "raise")) return;
  if (dialect_.duckdb && sql::among(name, "grouping_id try")) return;
  if (const auto habit = function_habit(name, dialect_)) {
    message += fmt::format("; write {}", habit->usage);
    if (!habit->name.empty()) suggestions.emplace_back(habit->name);
  } else {
    std::vector<std::string_view> known = sql::builtin_function_names(dialect_);
    for (const catalog::Function& function : schema_.catalog().contents().functions) known.push_back(function.name);
    suggestions = nearest(name, known);
  }
  report(kind::kUnknownFunction, call.name.span, name, std::move(message), std::move(suggestions));
}

void Binder::bind_aggregate(const Expr& call, Block& block) {
  const size_t first_use = uses_.size();
  const size_t first_inner = aggregates_.size();
  ++block.open_aggregates;
  bind_scalars(call.args, block);
  for (const Expr* key : call.extras) bind_scalar(*key, block);
  --block.open_aggregates;

  // It belongs to the innermost query whose columns it reads.
  Block* owner = nullptr;
  const auto inside = std::span(uses_).subspan(first_use);
  for (const Use& use : inside) {
    if (use.block == nullptr || use.block->depth > block.depth ||
        (owner != nullptr && owner->depth >= use.block->depth))
      continue;
    for (Block* scope = &block; scope != nullptr; scope = scope->outer) {
      if (scope == use.block) owner = scope;
    }
  }
  const bool has_unknown = !report_.findings.empty() && report_.findings.back().offset >= call.span.offset;
  if (owner == nullptr || has_unknown || (dialect_.mysql && !takes_aggregates(owner->clause))) owner = &block;
  for (Use& use : inside) use.in_aggregate |= use.block == owner;

  const std::string name = upper(call.name.text);
  for (const auto& [inner, inner_owner] : std::span(aggregates_).subspan(first_inner)) {
    if (inner_owner == owner)
      report(kind::kGrouping, inner->span, inner->name.text,
             fmt::format("An aggregate cannot stand inside {}; compute it in a subquery first", name));
  }
  if (!takes_aggregates(owner->clause)) {
    const std::string_view advice = owner->clause == Clause::where ? "; use HAVING or a subquery" : "";
    report(kind::kGrouping, call.span, call.name.text,
           fmt::format("The aggregate {} cannot stand in {}{}", name, name_of(owner->clause), advice));
    return;
  }
  aggregates_.emplace_back(&call, owner);
  ++owner->aggregates;
  const bool only_sorts = owner->clause == Clause::order_by && (dialect_.mysql_since(0) || dialect_.sqlite);
  if (only_sorts && !owner->aggregated && owner->group_keys.empty()) {
    report(kind::kGrouping, call.span, call.name.text,
           fmt::format("ORDER BY uses the aggregate {}, but the query has no GROUP BY", name));
  } else {
    owner->aggregated = true;
  }
}

void Binder::bind_window_call(const Expr& call, Block& block) {
  const std::string name = upper(call.name.text);
  if ((block.clause != Clause::select && block.clause != Clause::order_by) || block.open_aggregates > 0 ||
      block.open_windows > 0) {
    const std::string_view place = block.open_aggregates > 0 ? "an aggregate"
                                   : block.open_windows > 0  ? "another window function"
                                                             : name_of(block.clause);
    report(kind::kInvalid, call.span, call.name.text,
           fmt::format("The window function {} cannot stand in {}; compute it in a subquery first", name, place));
  }
  if ((call.distinct && !dialect_.duckdb && !sql::among(name, dialect_.mysql ? "min max" : "")) ||
      (dialect_.mysql && name == "GROUP_CONCAT")) {
    invalid(call.name.span,
            fmt::format("{}{} cannot be a window function", name, call.distinct ? "(DISTINCT ...)" : ""));
  }
  if (dialect_.mariadb && sql::among(name, "rank dense_rank percent_rank cume_dist lag lead") &&
      call.window->order_by.empty() && call.window->base.empty()) {
    invalid(call.name.span, fmt::format("{} needs an ORDER BY in its window", name));
  }
  const size_t count_at = name == "NTILE" ? 0 : 1;
  if (dialect_.mysql_since(80022) && sql::among(name, "ntile lag lead") && call.args.size() > count_at) {
    const Expr& count = *call.args[count_at];
    if (count.kind != sql::ExprKind::number && count.kind != sql::ExprKind::constant)
      invalid(count.span, fmt::format("{} takes a whole number here, written out and without a sign", name));
  }
  ++block.windows;
  ++block.open_windows;
  bind_scalars(call.args, block);
  bind_scalars(call.extras, block);
  bind_window(*call.window, block);
  --block.open_windows;
}

void Binder::bind_window(const sql::Window& window, Block& block) {
  bool is_ordered = !window.order_by.empty();
  if (!window.base.empty()) {
    const auto is_base = [&](const sql::Window* other) { return same_column(other->name.text, window.base.text); };
    if (block.select == nullptr || std::ranges::none_of(block.select->windows, is_base))
      invalid(window.base.span, fmt::format("No WINDOW clause defines '{}'", window.base.text));
    is_ordered = true;
  }
  if (window.measures_range && (!is_ordered || window.order_by.size() > 1))
    invalid(window.bounds.front()->span, "A RANGE with a distance needs exactly one ORDER BY key");
  for (const auto* keys : {&window.partition_by, &window.order_by}) {
    for (const Expr* key : *keys) {
      if (dialect_.mysql_since(0) && key->kind == sql::ExprKind::number && parse_number<uint64_t>(key->name.text))
        invalid(key->span, "A window cannot name a column by its number");
      // Each key is an item of its own, to be matched with those of GROUP BY.
      const Expr* item = std::exchange(block.item, dialect_.mysql || !window.name.empty() ? key : block.item);
      const Expr* outer_key = std::exchange(block.window_key, key);
      bind_scalar(*key, block);
      block.window_key = outer_key;
      block.item = item;
    }
  }
  bind_scalars(window.bounds, block);
}

}  // namespace querent::check
