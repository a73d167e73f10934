#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/server.h"

namespace querent::assistant {

enum class Tool { inspect_schema, run_read_query, inspect_plan, profile_table, take_reading, write_report };

enum class Workflow { investigate, optimize, assess, analyze, operate };

std::string_view name(Tool tool);
std::string_view name(Workflow workflow);
Result<Workflow> workflow_named(std::string_view text);

/// Operate has none that takes SQL, which is why it runs on every engine.
std::vector<Tool> tools_of(Workflow workflow);

/// With `result_ids`, a report can cite nothing else where the server enforces a tool's schema.
ToolSpec spec_of(Tool tool, const std::vector<std::string>& result_ids = {});

/// The name of a tool's one argument.
std::string_view argument_of(Tool tool);

std::string auto_instructions(Workflow workflow, const Server& server);

/// For Operate in plan mode, where the readings come with the objective.
std::string briefing_instructions(const Server& server);

}  // namespace querent::assistant
