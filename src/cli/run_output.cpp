#include "cli/run_output.h"

#include "cli/command.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

std::string count(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace

Result<> Narrator::begin(std::span<const ResultColumn> columns) {
  rows_ = 0;
  return sink_.begin(columns);
}

Result<> Narrator::row(std::span<const Cell> cells) {
  ++rows_;
  return sink_.row(cells);
}

Result<> Narrator::end(const ResultSummary& summary) {
  TRY(sink_.end(summary));
  if (summary.truncated) {
    say_(fmt::format("The first {}; there are more. {}", count(rows_, "row"),
                     rows_ < app::kRowCap ? way_to_more_ : "`querent export` gives them all."));
  } else if (talkative_) {
    say_(summary.affected_rows ? "Done, " + count(*summary.affected_rows, "row") + " affected" : count(rows_, "row"));
  }
  return {};
}

app::RunOutcome run_asking_first(app::App& app, const app::DatabasePtr& database, app::EditorRequest request,
                                 RowSink& sink, bool may_ask) {
  app::RunOutcome outcome = app.editor.run(Context::caller(), database, request, sink);
  if (!outcome.error || outcome.error->code != Errc::confirmation_required) return outcome;
  const std::optional<bool> agreed =
      may_ask && outcome.statements_run == 0 ? confirm(located_error(outcome).message + "\nRun it?") : std::nullopt;
  if (agreed == true) {
    request.confirmed = true;
    return app.editor.run(Context::caller(), database, request, sink);
  }
  outcome.error->message = agreed ? "nothing was run" : outcome.error->message + ". Pass --yes to run it";
  return outcome;
}

Error located_error(const app::RunOutcome& outcome) {
  Error error = *outcome.error;
  if (error.code == Errc::rejected && error.engine_code > 999)
    error.message += fmt::format(" (error {})", error.engine_code);
  if (outcome.statements_run > 0) {
    error.message = fmt::format("statement {}, at line {}: {}\nThe {} before it ran; none after it did.",
                                outcome.statements_run + 1, outcome.failed_line.value_or(1), error.message,
                                count(outcome.statements_run, "statement"));
  } else if (outcome.failed_line > 1) {
    error.message = fmt::format("line {}: {}", *outcome.failed_line, error.message);
  }
  return error;
}

}  // namespace querent::cli
