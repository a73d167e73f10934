#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "check/binder.h"
#include "sql/words.h"

namespace querent::check {
namespace {

using sql::ExprKind;

bool contains(sql::Span whole, sql::Span part) { return part.offset >= whole.offset && part.end() <= whole.end(); }

bool is_in(const Rowset& rows, const Field* field) { return std::ranges::count(rows.relations, field->relation) > 0; }

void learn_each_fixes_all(const std::vector<const Field*>& fields, Block& block) {
  if (fields.empty()) return;
  for (const Field* field : fields) block.dependencies.push_back({{field}, {fields.front()}});
  block.dependencies.push_back({{fields.front()}, fields});
}

}  // namespace

void Binder::learn_keys(const Relation& relation, Block& block) {
  if (!dialect_.only_full_group_by || dialect_.mariadb || dialect_.duckdb) return;
  const std::vector<const Field*> all = rows_of(relation).fields;
  // The expressions behind a view or a generated column are not known, so the query has the benefit of the doubt.
  for (const Field* field : all) {
    if (!dialect_.mysql || !field->column->generated) continue;
    for (const Field* other : all) block.dependencies.push_back({{other}, {field}});
  }
  if (dialect_.mysql && relation.table->kind == catalog::TableKind::view) learn_each_fixes_all(all, block);
  std::vector<const Field*> primary;
  std::ranges::copy_if(all, std::back_inserter(primary), [](const Field* field) { return field->column->primary_key; });
  if (!primary.empty()) block.dependencies.push_back({std::move(primary), all});
  for (const catalog::Index& index : relation.table->indexes) {
    if (!dialect_.mysql || !index.unique || index.primary) continue;
    std::vector<const Field*> key;
    std::ranges::copy_if(all, std::back_inserter(key),
                         [&](const Field* field) { return std::ranges::count(index.columns, field->name) > 0; });
    if (key.size() != index.columns.size()) continue;
    Dependency& dependency = block.dependencies.emplace_back(Dependency{key, all, key});
    std::erase_if(dependency.nullable, [](const Field* field) { return !field->column->nullable; });
  }
}

/// What holds inside a derived table holds of its columns.
void Binder::learn_derived(const Relation& relation, const Block& result, Block& block) {
  if (!dialect_.only_full_group_by || dialect_.mariadb || result.select == nullptr || result.select->rollup) return;
  block.dependencies.insert(block.dependencies.end(), result.dependencies.begin(), result.dependencies.end());
  block.never_null.insert(result.never_null.begin(), result.never_null.end());
  Dependency groups{{}, rows_of(relation).fields};
  size_t keys_found = 0;
  for (const Output& key : result.group_keys) {
    const auto output =
        std::ranges::find_if(result.outputs, [&](const Output& other) { return same_output(key, other); });
    if (key.field == nullptr && output == result.outputs.end()) break;
    groups.from.push_back(key.field != nullptr ? key.field : &relation.fields[output - result.outputs.begin()]);
    ++keys_found;
  }
  if (result.aggregated && result.group_keys.empty()) {
    learn_each_fixes_all(groups.to, block);
  } else if (keys_found > 0 && keys_found == result.group_keys.size()) {
    groups.holds_for_null_rows = std::ranges::any_of(
        groups.from, [&](const Field* key) { return key->column == nullptr || !key->column->nullable; });
    block.dependencies.push_back(std::move(groups));
  }
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const Output& output = result.outputs[i];
    const Field* field = &relation.fields[i];
    if (output.field != nullptr) block.dependencies.push_back({{field}, {output.field}});
    if (!output.has_aggregate && !output.has_window) block.dependencies.push_back({output.sources, {field}});
  }
}

/// On an outer join, an equality fixes a column of the `nullable_side` only once the other side's part is fixed.
void Binder::learn_equalities(const Expr* condition, Block& block, const Rowset* nullable_side) {
  if (condition == nullptr || !dialect_.only_full_group_by || !dialect_.mysql_since(0)) return;
  std::vector<const Field*> other_side;
  for (size_t i = uses_.size();
       nullable_side != nullptr && i > 0 && (uses_[i - 1].block != &block || uses_[i - 1].item == condition); --i) {
    if (uses_[i - 1].block == &block && !is_in(*nullable_side, uses_[i - 1].field))
      other_side.push_back(uses_[i - 1].field);
  }
  std::vector<size_t> own_offsets;
  for (size_t i = uses_.size(); i > block.first_use; --i) {
    if (uses_[i - 1].block == &block && uses_[i - 1].item == condition)
      own_offsets.push_back(uses_[i - 1].expr->span.offset);
  }
  std::ranges::sort(own_offsets);
  const auto reads_own_column = [&](const Expr& expr) {
    const auto first = std::ranges::lower_bound(own_offsets, expr.span.offset);
    return first != own_offsets.end() && *first < expr.span.end();
  };
  const auto learn = [&](const Expr& known, const Expr& column) {
    const Field* target = meanings_[column.id].field;
    const Field* source = meanings_[known.id].field;
    if (target == nullptr || (nullable_side != nullptr && !is_in(*nullable_side, target))) return;
    if (known.query != nullptr || (source == nullptr && reads_own_column(known))) return;
    Dependency& dependency = block.dependencies.emplace_back(Dependency{other_side, {target}});
    if (reads_own_column(known)) dependency.from.push_back(source);
  };
  std::vector<const Expr*> parts{condition};
  while (!parts.empty()) {
    const Expr& part = *parts.back();
    parts.pop_back();
    if (part.kind == ExprKind::conjunction) parts.insert(parts.end(), part.args.begin(), part.args.end());
    if (const Field* field = meanings_[part.id].field; field != nullptr && nullable_side == nullptr)
      block.never_null.insert(field);
    const bool rejects_null = (part.kind == ExprKind::comparison && part.name.text != "<=>") ||
                              part.name.text == "is not null" || part.kind == ExprKind::in ||
                              sql::among(part.name.text, "like between");
    for (const Expr* operand : part.args) {
      const Field* field = meanings_[operand->id].field;
      if (rejects_null && field != nullptr && (nullable_side == nullptr || is_in(*nullable_side, field)))
        block.never_null.insert(field);
    }
    if (part.args.size() != 2 || (part.name.text != "=" && part.name.text != "in")) continue;
    const Expr& left = *part.args.front();
    const Expr& right = *part.args.back();
    const bool are_rows =
        left.kind == ExprKind::row && right.kind == ExprKind::row && left.args.size() == right.args.size();
    for (size_t i = 0; i < (are_rows ? left.args.size() : 1); ++i) {
      learn(are_rows ? *left.args[i] : left, are_rows ? *right.args[i] : right);
      learn(are_rows ? *right.args[i] : right, are_rows ? *left.args[i] : left);
    }
  }
}

/// The columns that have one value in each group.
std::unordered_set<const Field*> Binder::determined_fields(const Block& block) const {
  std::unordered_set<const Field*> known;
  std::vector<const Field*> fresh;
  const auto learn = [&](const Field* field) {
    if (field != nullptr && known.insert(field).second) fresh.push_back(field);
  };
  for (const Output& key : block.group_keys) learn(key.field);
  if (block.select->rollup && dialect_.mysql) return known;
  std::unordered_multimap<const Field*, size_t> waiting;
  std::vector<size_t> missing;
  for (const Dependency& dependency : block.dependencies) {
    for (const Field* field : dependency.from) waiting.emplace(field, missing.size());
    const bool holds =
        std::ranges::all_of(dependency.nullable, [&](const Field* field) { return block.never_null.contains(field); });
    missing.push_back(dependency.from.size() + (holds ? 0 : 1));
    if (dependency.from.empty()) std::ranges::for_each(dependency.to, learn);
  }
  while (!fresh.empty()) {
    auto [entry, end] = waiting.equal_range(fresh.back());
    for (fresh.pop_back(); entry != end; ++entry) {
      if (--missing[entry->second] == 0) std::ranges::for_each(block.dependencies[entry->second].to, learn);
    }
  }
  return known;
}

/// Whether `whole`, or with `any_part` a part of it around `column`, is one of the `keys`.
bool Binder::is_within(const Expr& whole, const Expr& column, const std::vector<Output>& keys, bool any_part) const {
  const auto is_key = [&](const Output& key) { return key.field == nullptr && same_expression(whole, *key.expr); };
  if (std::ranges::any_of(keys, is_key)) return true;
  const auto any_of = [&](const std::vector<Expr*>& parts) {
    const auto part =
        std::ranges::partition_point(parts, [&](const Expr* other) { return other->span.end() < column.span.end(); });
    return part != parts.end() && contains((*part)->span, column.span) && is_within(**part, column, keys, true);
  };
  return any_part &&
         (any_of(whole.args) || any_of(whole.extras) ||
          (whole.window != nullptr && (any_of(whole.window->partition_by) || any_of(whole.window->order_by))));
}

void Binder::check_grouping(Block& block) {
  const sql::Select& select = *block.select;
  const bool has_keys = !select.group_by.empty() || select.rollup;
  if (dialect_.sqlite && select.having != nullptr && !has_keys &&
      std::ranges::none_of(block.outputs, &Output::has_aggregate))
    report(kind::kGrouping, select.having->span, "HAVING", "HAVING needs GROUP BY or an aggregate in the select list");
  const bool groups = has_keys || block.aggregated || (select.having != nullptr && dialect_.postgres_like);
  if (!groups || !dialect_.only_full_group_by || select.group_by_all) return;
  // A key that was not resolved might have been the one that settles it.
  const auto is_unresolved = [](const Output& key) {
    return key.field == nullptr && (key.expr->kind == ExprKind::column || key.expr->kind == ExprKind::number);
  };
  if (std::ranges::any_of(block.group_keys, is_unresolved) && (!report_.findings.empty() || block.rows.open())) return;

  std::optional<std::unordered_set<const Field*>> determined;
  for (const Use& use : std::span(uses_).subspan(block.first_use)) {
    if (use.block != &block || use.in_aggregate || use.clause < Clause::select || use.clause > Clause::order_by)
      continue;
    // With one row in all, MySQL drops the ORDER BY.
    if (dialect_.mysql && !has_keys && use.clause == Clause::order_by) continue;
    // MariaDB looks neither at ORDER BY nor at the columns of a subquery or view that it merges.
    const catalog::Table* table = use.field->relation->table;
    if (dialect_.mariadb &&
        (use.clause == Clause::order_by || table == nullptr || table->kind == catalog::TableKind::view))
      continue;
    if (std::ranges::count(block.group_keys, use.field, &Output::field) > 0) continue;
    if (is_within(*use.item, *use.expr, block.group_keys, !dialect_.mysql || select.rollup)) continue;
    if (!determined) determined = determined_fields(block);
    if (determined->contains(use.field)) continue;
    const std::string_view name = use.field->name;
    report(kind::kGrouping, use.expr->span, name,
           has_keys
               ? fmt::format(
                     "Column '{}' is neither in GROUP BY nor inside an aggregate, and may differ within a group", name)
               : fmt::format("Column '{}' stands outside an aggregate, but the query aggregates and has no GROUP BY",
                             name));
  }
}

void Binder::check_distinct_order(const Block& block, std::span<Expr* const> order_by) {
  if (block.open || !report_.findings.empty() ||
      !(dialect_.postgres || (dialect_.mysql_since(0) && dialect_.only_full_group_by)))
    return;
  // MySQL drops a DISTINCT that the grouping has made idle.
  const auto is_selected = [&](const Output& key) {
    return std::ranges::any_of(block.outputs, [&](const Output& output) { return same_output(key, output); });
  };
  if (dialect_.mysql && (block.aggregated || !block.group_keys.empty()) &&
      std::ranges::all_of(block.group_keys, is_selected))
    return;
  for (const Expr* key : order_by) {
    const Output sorted{{}, key, meanings_[key->id].field};
    if (meanings_[key->id].item != nullptr || is_selected(sorted)) continue;
    const auto is_unselected = [&](const Use& use) {
      return use.block == &block && use.item == key &&
             std::ranges::count(block.outputs, use.field, &Output::field) == 0;
    };
    const auto is_unselected_aggregate = [&](const auto& aggregate) {
      return aggregate.second == &block && contains(key->span, aggregate.first->span);
    };
    if (dialect_.postgres || std::ranges::any_of(std::span(uses_).subspan(block.first_use), is_unselected) ||
        std::ranges::any_of(aggregates_, is_unselected_aggregate)) {
      report(kind::kGrouping, key->span, text_of(key->span),
             fmt::format("With DISTINCT, ORDER BY can use only what is selected, and '{}' is not", text_of(key->span)));
    }
  }
}

}  // namespace querent::check
