#include "grounding/joins.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "grounding/words.h"

namespace querent::grounding {
namespace {

constexpr int kLongestPath = 3;

const catalog::Column* key_of(const catalog::Table& table) {
  const auto keys = std::ranges::count_if(table.columns, &catalog::Column::primary_key);
  const auto found = std::ranges::find_if(
      table.columns, [&](const auto& column) { return keys == 1 ? column.primary_key : iequals(column.name, "id"); });
  return found == table.columns.end() ? nullptr : &*found;
}

std::string squeezed(std::string_view name) {
  auto result = lower(name);
  std::erase(result, '_');
  return result;
}

/// The tables that a column of a given name would point to.
struct Targets {
  /// `customer_id` and `CustomerId` to `customers`.
  std::unordered_multimap<std::string, size_t> by_key;
  /// `customer` to `customers`. A column in the plural would be a count.
  std::unordered_multimap<std::string, size_t> by_thing;
};

Targets targets_in(const std::vector<catalog::Table>& tables) {
  Targets targets;
  for (size_t i = 0; i < tables.size(); ++i) {
    const auto* key = key_of(tables[i]);
    if (key == nullptr) continue;
    const auto key_name = squeezed(key->name);
    const bool names_its_table = words_of(key->name).size() > 1;
    if (names_its_table) targets.by_key.emplace(key_name, i);
    const auto name = squeezed(tables[i].name);
    for (const auto& [plural, singular] : {std::pair{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}}) {
      if (!name.ends_with(plural)) continue;
      const auto thing = name.substr(0, name.rfind(plural)) + singular;
      if (!thing.ends_with('s')) targets.by_thing.emplace(thing, i);
      if (!names_its_table) targets.by_key.emplace(thing + key_name, i);
    }
  }
  return targets;
}

void infer_joins(const std::vector<catalog::Table>& tables, std::vector<Join>& joins) {
  const auto targets = targets_in(tables);
  for (size_t i = 0; i < tables.size(); ++i) {
    const auto* own_key = key_of(tables[i]);
    for (const auto& column : tables[i].columns) {
      const auto name = squeezed(column.name);
      const bool names_key = targets.by_key.contains(name);
      const auto [first, last] = (names_key ? targets.by_key : targets.by_thing).equal_range(name);
      if (first == last || std::next(first) != last || first->second == i || &column == own_key) continue;
      const auto covers = [&](const catalog::ForeignKey& key) {
        return std::ranges::count(key.columns, column.name) > 0;
      };
      if (std::ranges::any_of(tables[i].foreign_keys, covers)) continue;
      const auto& key = *key_of(tables[first->second]);
      // A column that is named after the thing alone may hold its name instead.
      if (names_key || iequals(column.type, key.type))
        joins.push_back({i, {column.name}, first->second, {key.name}, true});
    }
  }
}

}  // namespace

JoinGraph::JoinGraph(const catalog::Catalog& catalog) : by_table_(catalog.tables().size()) {
  const auto& tables = catalog.tables();
  for (size_t i = 0; i < tables.size(); ++i) {
    for (const auto& key : tables[i].foreign_keys) {
      const auto* target = catalog.find(key.ref_schema.empty() ? tables[i].schema : key.ref_schema, key.ref_table);
      if (target == nullptr || key.columns.size() != key.ref_columns.size()) continue;
      joins_.push_back({i, key.columns, static_cast<size_t>(target - tables.data()), key.ref_columns});
    }
  }
  infer_joins(tables, joins_);
  for (const auto& join : joins_) {
    by_table_[join.from].push_back(&join);
    if (join.to != join.from) by_table_[join.to].push_back(&join);
  }
}

std::vector<const Join*> JoinGraph::path(const std::vector<size_t>& sources, size_t target) const {
  std::unordered_map<size_t, const Join*> toward_target{{target, nullptr}};
  std::vector<size_t> frontier{target};
  for (int length = 0; length < kLongestPath; ++length) {
    for (const size_t table : std::exchange(frontier, {})) {
      for (const auto* join : at(table)) {
        if (toward_target.emplace(join->other(table), join).second) frontier.push_back(join->other(table));
      }
    }
    const auto reached = std::ranges::find_first_of(sources, frontier);
    if (reached == sources.end()) continue;
    std::vector<const Join*> steps;
    for (size_t table = *reached; table != target; table = steps.back()->other(table)) {
      steps.push_back(toward_target.at(table));
    }
    return steps;
  }
  return {};
}

std::vector<const Join*> JoinGraph::only_path(const std::vector<size_t>& sources, size_t target) const {
  auto steps = path(sources, target);
  std::unordered_map<size_t, size_t> walks_to{{target, 1}};
  for (size_t length = 0; length < steps.size(); ++length) {
    for (const auto& [table, walks] : std::exchange(walks_to, {})) {
      for (const auto* join : at(table)) walks_to[join->other(table)] += walks;
    }
  }
  size_t ways = 0;
  for (const size_t source : sources) ways += walks_to[source];
  if (ways > 1) steps.clear();
  return steps;
}

std::vector<size_t> JoinGraph::nearest(const std::vector<size_t>& sources,
                                       const std::function<bool(size_t)>& wanted) const {
  std::unordered_set<size_t> seen;
  std::vector<size_t> found;
  std::vector<size_t> frontier = sources;
  for (int length = 0; length <= kLongestPath && found.empty(); ++length) {
    for (const size_t table : std::exchange(frontier, {})) {
      if (!seen.insert(table).second) continue;
      if (wanted(table)) found.push_back(table);
      for (const auto* join : at(table)) frontier.push_back(join->other(table));
    }
  }
  return found;
}

}  // namespace querent::grounding
