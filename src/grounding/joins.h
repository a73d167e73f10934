#pragma once

#include <functional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace querent::grounding {

/// Tables are named by their place in the catalog.
struct Join {
  size_t from;
  std::vector<std::string> from_columns;
  size_t to;
  std::vector<std::string> to_columns;
  /// Guessed from names, where no key is declared.
  bool inferred = false;

  size_t other(size_t table) const { return table == from ? to : from; }
};

class JoinGraph {
 public:
  explicit JoinGraph(const catalog::Catalog& catalog);

  const std::vector<Join>& joins() const { return joins_; }
  /// The joins at either end of which the table is.
  const std::vector<const Join*>& at(size_t table) const { return by_table_[table]; }

  /// The fewest joins, three at most, that lead from one of `sources` to `target`. Empty where there are none.
  std::vector<const Join*> path(const std::vector<size_t>& sources, size_t target) const;
  /// The same, but empty also where another way is as short.
  std::vector<const Join*> only_path(const std::vector<size_t>& sources, size_t target) const;

  /// Those that are `wanted` among `sources`, or else among the tables one join away, and so on as far as a path goes.
  std::vector<size_t> nearest(const std::vector<size_t>& sources, const std::function<bool(size_t)>& wanted) const;

  JoinGraph(const JoinGraph&) = delete;

 private:
  std::vector<Join> joins_;
  std::vector<std::vector<const Join*>> by_table_;
};

}  // namespace querent::grounding
