#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace querent {

/// How a value's bytes are to be read. Numbers are the engine's own digits.
enum class ValueKind : uint8_t {
  null,
  integer,
  decimal,
  floating,
  boolean,  ///< "true" or "false"
  text,     ///< UTF-8: strings, dates, times, JSON, and whatever else the engine prints
  binary,   ///< raw bytes
};

struct ResultColumn {
  std::string name;
  /// The engine's name for the type.
  std::string type;
};

/// The kind is the cell's and not the column's because SQLite types each value.
struct Cell {
  ValueKind kind = ValueKind::null;
  /// Points into the driver's buffer, and lives until the sink's `row` returns.
  std::string_view bytes;
};

/// Text, or binary where the bytes are not UTF-8, so that none of them is lost.
Cell text_cell(std::string_view bytes);

struct ResultSummary {
  /// Absent where the statement returned rows and changed none.
  std::optional<uint64_t> affected_rows;
  bool truncated = false;
};

/// Takes results as they stream: for each, `begin`, its rows, then `end`. A statement that returns no rows begins
/// with no columns. A result that fails gets no `end`. An error from the sink stops the statement.
class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual Result<> begin(std::span<const ResultColumn> columns) = 0;
  virtual Result<> row(std::span<const Cell> cells) = 0;
  virtual Result<> end(const ResultSummary& summary) = 0;
};

/// A small result held whole: a reading, a plan, or a piece of evidence.
struct RowSet {
  struct Value {
    ValueKind kind = ValueKind::null;
    std::string bytes;
  };

  std::vector<ResultColumn> columns;
  std::vector<std::vector<Value>> rows;
  bool truncated = false;

  /// The value of `row` in the column of that name; null where there is no such column.
  const Value& at(const std::vector<Value>& row, std::string_view column) const;

  /// Plays the result into `sink`.
  Result<> replay(RowSink& sink) const;
};

/// Keeps the last result that it is given.
class RowCollector final : public RowSink {
 public:
  Result<> begin(std::span<const ResultColumn> columns) override;
  Result<> row(std::span<const Cell> cells) override;
  Result<> end(const ResultSummary& summary) override;

  RowSet take() { return std::move(result_); }

 private:
  RowSet result_;
};

}  // namespace querent
