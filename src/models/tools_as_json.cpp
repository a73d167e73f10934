#include "models/tools_as_json.h"

#include "models/remote.h"

namespace querent::models {

ChatRequest with_tools_in_text(ChatRequest request) {
  request.system += "\n\nEach reply is one tool call, as {\"tool\": NAME, \"arguments\": {...}}. The tools:";
  for (const auto& tool : request.tools) {
    request.system += fmt::format("\n- {}: {} Arguments:", tool.name, tool.description);
    for (const auto& name : items_of(member(tool.parameters, "required"))) request.system += " " + to_text(name);
  }
  for (auto& message : request.messages) {
    for (const auto& call : std::exchange(message.calls, {})) {
      message.text += to_text(json::object{{"tool", call.name}, {"arguments", arguments_of(call)}});
    }
    if (message.role == Role::tool) message.role = Role::user;
  }
  return request;
}

json::value schema_of_call(const std::vector<ToolSpec>& tools) {
  const auto schema_of = [](const ToolSpec& tool) {
    const json::object properties{{"tool", json::object{{"const", tool.name}}}, {"arguments", tool.parameters}};
    return json::object{{"type", "object"}, {"properties", properties}, {"required", json::array{"tool", "arguments"}}};
  };
  return json::object{{"anyOf", json_array(tools, schema_of)}};
}

void read_call_from_text(Message& reply) {
  const auto call = parse_json(reply.text);
  if (!call || !member(*call, "tool").is_string()) return;
  reply.calls.push_back(
      {.name = std::string(text_of(member(*call, "tool"))), .arguments = to_text(member(*call, "arguments"))});
  reply.text.clear();
}

}  // namespace querent::models
