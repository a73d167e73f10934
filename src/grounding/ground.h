#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "grounding/hiding.h"
#include "grounding/joins.h"
#include "grounding/knowledge.h"
#include "grounding/ranking.h"

namespace querent::grounding {

struct Excerpt {
  /// Display names, the most relevant first.
  std::vector<std::string> tables;
  /// The same tables by their places in the catalog, in the order of the text.
  std::vector<size_t> places;
  /// The tables marked off as data, and after them what was left out.
  std::string text;
  size_t tables_left_out = 0;
};

/// All that a model may know of one catalog, prepared once so that a question costs little.
class Ground {
 public:
  Ground(const catalog::Catalog& full, Knowledge knowledge);

  /// Without what is hidden, and with the user's notes as comments.
  const catalog::Catalog& catalog() const { return catalog_; }
  const Hiding& hiding() const { return hiding_; }
  const Knowledge& knowledge() const { return knowledge_; }
  const JoinGraph& graph() const { return graph_; }
  const Ranking& ranking() const { return ranking_; }

  /// Then `excerpt` gives the whole schema, in the same words for every question.
  bool fits_whole(size_t budget) const;

  /// At most `budget` tokens of the schema. `order` is the ranking for `question`.
  Excerpt excerpt(const std::vector<size_t>& order, std::string_view question, size_t budget) const;

  /// One line of DDL. With `limit`, only the keys and the columns closest to the question that fit in it.
  std::string describe(size_t table, std::string_view question = {}, std::optional<size_t> limit = {}) const;

  /// As SQL writes them.
  std::string name_of(size_t table) const;
  std::string condition_of(const Join& join) const { return condition_of(join, name_of(join.from), name_of(join.to)); }
  std::string condition_of(const Join& join, std::string_view from, std::string_view to) const;

  /// The columns of `tables` whose every word is in the question. Of several with one name, those whose table's is too.
  std::vector<std::string> columns_named_in(std::string_view question, const std::vector<size_t>& tables) const;

  bool has_column(size_t table, std::string_view name) const;
  /// Of the tables that have the column, those that the fewest joins lead to from `tables`, which may be none.
  std::vector<size_t> nearest_with_column(std::string_view name, const std::vector<size_t>& tables) const;

 private:
  std::string quoted(std::string_view name) const;
  std::string describe_column(size_t table, const catalog::Column& column) const;
  std::vector<size_t> with_bridges(const std::vector<size_t>& order) const;

  Knowledge knowledge_;
  Hiding hiding_;
  catalog::Catalog catalog_;
  JoinGraph graph_;
  Ranking ranking_;
};

}  // namespace querent::grounding
