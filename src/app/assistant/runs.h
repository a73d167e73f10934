#pragma once

#include "app/assistant/grounds.h"
#include "app/assistant/settings.h"
#include "assistant/tools.h"

namespace querent::app {

/// What a run is carried out with.
struct RunContext {
  const gate::Caller& caller;
  const Subject& subject;
  const RunRequest& request;
  Grounds& grounds;
  ModelChoice::Chosen chosen;
  /// Adds a line to the timeline.
  std::function<void(std::string_view kind, const std::string& headline)> record;
  Notify notify;
  /// What an AUTO run has spent of its budget, which each later line of the timeline carries.
  json::object& spending;
  Clock::time_point started = Clock::now();

  /// Makes the model ready, and says which it is.
  Result<models::Traits> prepare_model() const;
  assistant::MeaningOf meaning_in(Grounded& grounded) const;
};

/// Plan mode. The draft goes to the offline check and nowhere else.
Result<json::object> draft(const RunContext& run, const assistant::Question& question);

/// AUTO mode, and Operate in either mode.
Result<json::object> investigate(const RunContext& run, assistant::Workflow workflow, const AutoBudget& budget);

/// The members that every answer has about its model.
void add_model_use(json::object& answer, const models::Traits& model, int turns, const TokenUsage& usage);

}  // namespace querent::app
