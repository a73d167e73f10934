#pragma once

#include "base/json.h"
#include "base/rows.h"
#include "formats/output.h"

namespace querent::formats {

/// Streams `{"results": [{columns, rows, truncated, affectedRows}], ...}`.
class JsonResults final : public RowSink {
 public:
  explicit JsonResults(Output& output) : output_(output) { output_.text += R"({"results":[)"; }

  Result<> begin(std::span<const ResultColumn> columns) override;
  Result<> row(std::span<const Cell> cells) override;
  Result<> end(const ResultSummary& summary) override;

  /// Closes the value, after the members of `rest`. A result that never ended is marked as cut. Sends nothing.
  void finish(const json::object& rest);

  bool has_results() const { return has_results_; }

 private:
  void close_result(const ResultSummary& summary);

  Output& output_;
  bool has_results_ = false;
  bool in_result_ = false;
  bool has_rows_ = false;
};

}  // namespace querent::formats
