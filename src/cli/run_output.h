#pragma once

#include "app/app.h"
#include "base/rows.h"

namespace querent::cli {

/// Passes results on, and says what the rows do not show: how many there were, and whether they were cut.
class Narrator final : public RowSink {
 public:
  using Say = std::function<void(std::string_view)>;

  /// Where it is not `talkative`, it speaks only of a cut.
  Narrator(RowSink& sink, bool talkative, std::string_view way_to_more, Say say)
      : sink_(sink), talkative_(talkative), way_to_more_(way_to_more), say_(std::move(say)) {}

  Result<> begin(std::span<const ResultColumn> columns) override;
  Result<> row(std::span<const Cell> cells) override;
  Result<> end(const ResultSummary& summary) override;

 private:
  RowSink& sink_;
  bool talkative_;
  std::string_view way_to_more_;
  Say say_;
  uint64_t rows_ = 0;
};

/// Runs the request. With `may_ask`, a write that needs a confirmation is put to the person at the terminal.
app::RunOutcome run_asking_first(app::App& app, const app::DatabasePtr& database, app::EditorRequest request,
                                 RowSink& sink, bool may_ask);

/// The run's error, with where the script stopped and how much of it ran.
Error located_error(const app::RunOutcome& outcome);

}  // namespace querent::cli
