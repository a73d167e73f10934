#pragma once

#include "base/messages.h"

/// Tools for a model whose chat template has none, on a server that can hold a reply to a JSON Schema.
namespace querent::models {

/// The same conversation with the tools, the calls and their results written out as text.
ChatRequest with_tools_in_text(ChatRequest request);

/// Matches `{"tool": NAME, "arguments": {...}}` for any one of the tools.
json::value schema_of_call(const std::vector<ToolSpec>& tools);

void read_call_from_text(Message& reply);

}  // namespace querent::models
