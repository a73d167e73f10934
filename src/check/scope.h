#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "catalog/catalog.h"
#include "sql/ast.h"

namespace querent::check {

struct Block;
struct Relation;

/// A column as one FROM item offers it.
struct Field {
  std::string_view name;
  const Relation* relation = nullptr;
  /// Null unless it is a column of a table or view.
  const catalog::Column* column = nullptr;
  /// The column that a derived table passes on as it is.
  const Field* origin = nullptr;
};

/// A table, view, derived table or table function under the name that a query knows it by.
struct Relation {
  std::string_view name;
  sql::Span span;
  const catalog::Table* table = nullptr;
  bool aliased = false;
  std::vector<Field> fields;
  /// It may have columns that are not known, so no name is wrong in it.
  bool open = false;
};

/// What a FROM clause, or a part of one, makes visible.
struct Rowset {
  std::vector<const Relation*> relations;
  /// What an unqualified name or a bare star sees: a USING column is here once.
  std::vector<const Field*> fields;

  bool open() const;
  void add(const Rowset& other);
};

/// A column of a query's result.
struct Output {
  std::string_view name;
  /// The select item, which is a star for a column that one stands for.
  const sql::Expr* expr = nullptr;
  /// Where the item is just a column.
  const Field* field = nullptr;
  bool aliased = false;
  bool has_aggregate = false;
  bool has_window = false;
  /// The columns of its own query that it reads.
  std::vector<const Field*> sources;
};

/// Rows that agree in `from` agree in `to`.
struct Dependency {
  std::vector<const Field*> from;
  std::vector<const Field*> to;
  /// It holds only where the query rules out NULL in these.
  std::vector<const Field*> nullable;
  /// It survives the rows of NULLs that an outer join adds.
  bool holds_for_null_rows = true;
};

enum class Clause { from, on, where, group_by, select, window, having, order_by, other };

/// One SELECT, or what else gives names a scope.
struct Block {
  Block* outer = nullptr;
  int depth = 0;
  const sql::Select* select = nullptr;
  Rowset rows;
  std::vector<Output> outputs;
  /// A star over an open relation leaves the outputs unknown.
  bool open = false;
  bool in_exists = false;
  /// It reads the WITH table that it is part of.
  bool recurses = false;
  std::vector<Output> group_keys;
  std::vector<Dependency> dependencies;
  /// The columns that its conditions keep NULL out of.
  std::unordered_set<const Field*> never_null;
  /// Where this block's uses start in the binder's list.
  size_t first_use = 0;

  // Where the binder stands in it.
  Clause clause = Clause::from;
  const sql::Expr* item = nullptr;
  int open_aggregates = 0;
  int open_windows = 0;
  /// The key of a window's PARTITION BY or ORDER BY.
  const sql::Expr* window_key = nullptr;
  int aggregates = 0;
  int windows = 0;
  /// An aggregate stands in the select list or HAVING.
  bool aggregated = false;
};

/// One mention of a column. A join that reads it by itself has no expression and no block.
struct Use {
  const sql::Expr* expr = nullptr;
  const Field* field = nullptr;
  Block* block = nullptr;
  Clause clause = Clause::other;
  /// The whole select item or sort key of `block` that it is in.
  const sql::Expr* item = nullptr;
  bool in_aggregate = false;
};

}  // namespace querent::check
