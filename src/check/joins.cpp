#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "check/binder.h"

namespace querent::check {
namespace {

using sql::ExprKind;

/// Foreign keys may form a ring.
constexpr int kLongestChain = 8;
/// What a search of the catalog counts for against the limit of columns.
constexpr size_t kTablesForOneColumn = 10;

struct TableColumn {
  const catalog::Table* table;
  std::string_view name;
};

/// The column and all that it refers to, through any chain of foreign keys.
void add_referents(TableColumn column, const Schema& schema, std::vector<TableColumn>& found) {
  found.push_back(column);
  for (const catalog::ForeignKey& key : column.table->foreign_keys) {
    const size_t place = std::ranges::find(key.columns, column.name) - key.columns.begin();
    if (place >= std::min(key.columns.size(), key.ref_columns.size()) || found.size() > kLongestChain) continue;
    if (const auto* target = schema.find(key.ref_schema.empty() ? column.table->schema : key.ref_schema, key.ref_table))
      add_referents({target, key.ref_columns[place]}, schema, found);
  }
}

std::string role_of(const std::vector<TableColumn>& referents) {
  return fmt::format("{}.{} identifies a row of {}", referents.front().table->name, referents.front().name,
                     referents.at(referents.size() > 1 ? 1 : 0).table->name);
}

bool is_whole_primary_key(const Field& field) {
  return field.column->primary_key &&
         std::ranges::count_if(field.relation->table->columns, &catalog::Column::primary_key) == 1;
}

bool refers_to(const catalog::Table& table, const catalog::Table& target) {
  return std::ranges::any_of(table.foreign_keys,
                             [&](const catalog::ForeignKey& key) { return iequals(key.ref_table, target.name); });
}

/// By a foreign key, through one table between them, or by a bridge table.
bool are_linked(const catalog::Table& a, const catalog::Table& b, const catalog::Catalog& catalog) {
  return refers_to(a, b) || refers_to(b, a) || std::ranges::any_of(catalog.tables(), [&](const catalog::Table& other) {
           return (refers_to(other, a) && (refers_to(other, b) || refers_to(b, other))) ||
                  (refers_to(other, b) && refers_to(a, other));
         });
}

bool is_of_table(const Field* field) {
  return field != nullptr && field->column != nullptr && field->relation->table != nullptr;
}

}  // namespace

/// Warns of a table that no condition ties to those before it.
void Binder::warn_of_cross_joins(const sql::Source& from, const Block& block) {
  const std::vector<const Relation*>& relations = block.rows.relations;
  if (relations.size() < 2 || !report_.findings.empty() || block.rows.open()) return;
  std::vector<size_t> group(relations.size());
  std::iota(group.begin(), group.end(), 0);
  const auto tie = [&](size_t a, size_t b) { std::ranges::replace(group, size_t{group[a]}, size_t{group[b]}); };
  const auto place_of = [&](const Relation* relation) {
    return static_cast<size_t>(std::ranges::find(relations, relation) - relations.begin());
  };

  size_t place = relations.size();
  for (const sql::Source* join = &from; join->kind == sql::SourceKind::join; join = join->left) {
    const sql::Source& right = *join->right;
    if (right.kind == sql::SourceKind::join || --place == 0) return;
    const bool is_meant =
        join->natural || !join->using_columns.empty() || join->join == sql::JoinKind::cross || join->on != nullptr;
    // A subquery is often joined for its one row.
    if (is_meant || relations[place]->table == nullptr) tie(place, place - 1);
  }
  if (relations.front()->table == nullptr) tie(0, 1);
  const Expr* where = block.select->where;
  if (where != nullptr) {
    const std::vector<Expr*> parts =
        where->kind == ExprKind::conjunction ? where->args : std::vector{block.select->where};
    auto part = parts.begin();
    std::optional<size_t> first;
    for (const Use& use : std::span(uses_).subspan(block.first_use)) {
      if (use.block != &block || use.clause != Clause::where) continue;
      for (; part + 1 != parts.end() && (*part)->span.end() < use.expr->span.end(); ++part) first.reset();
      const size_t own = place_of(use.field->relation);
      if (own < relations.size()) tie(own, *(first = first.value_or(own)));
    }
  }
  for (size_t i = 1; i < relations.size(); ++i) {
    if (group[i] == group.front()) continue;
    warn(kind::kCrossJoin, relations[i]->span,
         fmt::format("No condition joins '{}' to the other tables, so every row pairs with every row",
                     relations[i]->name));
    tie(i, 0);
  }
}

/// Warns where the declared keys say that two columns, which are taken to be equal, identify different things.
void Binder::warn_of_unrelated_keys(sql::Span condition, const Field* left, const Field* right) {
  if (!is_of_table(left) || !is_of_table(right)) return;
  std::array<std::vector<TableColumn>, 2> referents;
  for (size_t side = 0; const Field* field : {left, right}) {
    auto& found = referents.at(side++);
    add_referents({field->relation->table, field->column->name}, schema_, found);
    if (found.size() == 1 && !is_whole_primary_key(*field)) return;
  }
  const auto is_same = [](const TableColumn& a, const TableColumn& b) {
    return a.table == b.table && iequals(a.name, b.name);
  };
  if (std::ranges::find_first_of(referents[0], referents[1], is_same) != referents[0].end()) return;
  // A primary key may refer to another table without saying so, unless the two are declared to join in another way.
  if (referents[0].size() == 1 || referents[1].size() == 1) {
    count_columns(schema_.catalog().tables().size() / kTablesForOneColumn);
    if (!are_linked(*left->relation->table, *right->relation->table, schema_.catalog())) return;
  }
  warn(kind::kUnrelatedKeys, condition, fmt::format("{}, but {}", role_of(referents[0]), role_of(referents[1])));
}

/// A name that a subquery's own tables lack is looked for outside, which makes `x IN (SELECT x FROM t)` always true.
void Binder::warn_of_outer_column(const Block& subquery) {
  if (subquery.outputs.size() != 1 || subquery.rows.relations.empty()) return;
  const Output& output = subquery.outputs.front();
  if (output.field == nullptr || output.expr->kind != ExprKind::column || !output.expr->table.empty() ||
      std::ranges::count(subquery.rows.relations, output.field->relation) > 0)
    return;
  warn(kind::kOuterColumn, output.expr->span,
       fmt::format("'{}' is not in the subquery's tables, so it is taken from the outer query",
                   text_of(output.expr->span)));
}

}  // namespace querent::check
