#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "catalog/catalog.h"

namespace querent::check {

struct Reached {
  const catalog::Table* table = nullptr;
  /// Null for the table itself, which COUNT(*) reads without any column.
  const catalog::Column* column = nullptr;

  bool operator==(const Reached&) const = default;
};

/// Every table, view and column that a query can read: by name, through `*`, a whole row, USING or NATURAL, in
/// subqueries, and all that its views read. Fails with `refused` and the reason where that cannot be proved, as for a
/// query with findings, a stored function, or a view whose definition is not known.
Result<std::vector<Reached>> reach_of(std::string_view query, const catalog::Catalog& catalog);

}  // namespace querent::check
