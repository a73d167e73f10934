#pragma once

#include "app/assistant/service.h"
#include "cli/command.h"

namespace querent::cli {

/// --provider, --model, --model-url and --knowledge.
std::vector<Option> model_options(app::AssistantOptions& options);

/// Messages as lines on stderr, and a download as a progress bar.
Notify terminal_notify();

/// A run's answer for a person: a draft under its markings, or a report and the evidence that it cites.
Result<> print_answer(const json::object& answer);

/// The readings and the observations of operate_report.
Result<> print_readings(const json::object& report);

}  // namespace querent::cli
