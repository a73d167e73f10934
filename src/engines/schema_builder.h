#pragma once

#include <string>
#include <unordered_map>

#include "engines/queries.h"

namespace querent::engines {

/// Gathers the rows of an engine's bulk catalog queries, which may come in any order, into one schema.
class SchemaBuilder {
 public:
  explicit SchemaBuilder(Driver& driver) : driver_(driver) { contents_.server = driver.server(); }

  catalog::Contents& contents() { return contents_; }

  /// The rows are schema, name, is a view, comment, rows estimate, bytes, definition.
  Result<> read_tables(std::string_view sql);

  /// Visits the rows that start with the schema and name of a table that was read.
  Result<> read_details(std::string_view sql, const std::function<void(catalog::Table&, Row)>& visit);

  /// The rows are schema, table, key, position from 1, column, and the target's schema, table and column.
  Result<> read_foreign_keys(std::string_view sql);

  /// The rows are schema, table, index, position from 1, column, unique, primary, method.
  Result<> read_indexes(std::string_view sql);

  /// The rows are schema, name, arguments, aggregate, built in, may have effects.
  Result<> read_functions(std::string_view sql);

  /// Turns the engine's rejection of a query for `what` into a gap. Any other error stands.
  Result<> or_gap(Result<> outcome, std::string_view what);

  /// Orders the tables and marks the columns of primary keys.
  catalog::Contents finish();

 private:
  catalog::Table* find(std::string_view schema, std::string_view name);

  Driver& driver_;
  catalog::Contents contents_;
  std::unordered_map<std::string, size_t> positions_;
  size_t last_found_ = 0;
};

/// The element at a position that counts from 1, made if it is missing.
template <typename T>
T& slot(std::vector<T>& items, std::optional<int64_t> position) {
  const auto index = static_cast<size_t>(std::max<int64_t>(position.value_or(1), 1) - 1);
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

}  // namespace querent::engines
