#pragma once

#include <optional>

#include "base/rows.h"
#include "gate/watch.h"

namespace querent::gate {

struct RowLimits {
  /// For each result.
  std::optional<uint64_t> rows;
  std::optional<size_t> bytes;
  /// The server must count all its rows, so those past the limit are read and dropped, however many.
  bool is_counted = false;
};

/// Stands between a driver and its sink, and enforces limits while the rows stream. The driver is never told to
/// stop reading: only an interrupt ends a statement, and a write must run to its end.
class RowGuard final : public RowSink {
 public:
  /// `may_interrupt` says whether the statement may be stopped once its rows are no longer wanted.
  RowGuard(RowSink& sink, Watch& watch, RowLimits limits, bool may_interrupt)
      : sink_(sink), watch_(watch), limits_(limits), may_interrupt_(may_interrupt) {}

  Result<> begin(std::span<const ResultColumn> columns) override;
  Result<> row(std::span<const Cell> cells) override;
  Result<> end(const ResultSummary& summary) override;

  /// Ends the result that an interrupt, or the wait to hear of one, has left open. Gives the sink's first error.
  Result<> close();

  /// Whether the last result had more rows than were passed on.
  bool has_cut() const { return dropped_ > 0; }

 private:
  bool fits(std::span<const Cell> cells);

  RowSink& sink_;
  Watch& watch_;
  RowLimits limits_;
  bool may_interrupt_;
  Result<> delivery_;
  std::optional<ResultSummary> open_;
  uint64_t rows_ = 0;
  uint64_t dropped_ = 0;
  size_t bytes_ = 0;
};

}  // namespace querent::gate
