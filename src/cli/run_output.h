#pragma once

#include "app/script_run.h"
#include "base/rows.h"

namespace querent::cli {

/// Passes results on, and says on stderr what the rows do not show: how many there were, and whether they were cut.
class Narrator final : public RowSink {
 public:
  /// Where it is not `talkative`, it speaks only of a cut.
  Narrator(RowSink& sink, bool talkative, std::string_view way_to_more)
      : sink_(sink), talkative_(talkative), way_to_more_(way_to_more) {}

  Result<> begin(std::span<const ResultColumn> columns) override;
  Result<> row(std::span<const Cell> cells) override;
  Result<> end(const ResultSummary& summary) override;

 private:
  RowSink& sink_;
  bool talkative_;
  std::string_view way_to_more_;
  uint64_t rows_ = 0;
};

/// The run's error, with where the script stopped and how much of it ran.
Error located_error(const app::RunOutcome& outcome);

}  // namespace querent::cli
