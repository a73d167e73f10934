#include <algorithm>

#include "models/remote.h"
#include "models/tools_as_json.h"

namespace querent::models {
namespace {

/// Ollama sets memory aside for all of the window that is asked for, so a model's full one is not the default.
constexpr size_t kLargestDefaultWindow = 16384;

json::object encode_message(const Message& message) {
  json::object encoded{{"role", name(message.role)}, {"content", message.text}};
  if (message.role == Role::tool) encoded["tool_name"] = message.tool_name;
  if (!message.calls.empty()) {
    encoded["tool_calls"] = json_array(message.calls, [](const ToolCall& call) {
      return json::object{{"function", json::object{{"name", call.name}, {"arguments", arguments_of(call)}}}};
    });
  }
  return encoded;
}

class Ollama final : public RemoteModel {
 public:
  using RemoteModel::RemoteModel;

 private:
  std::optional<Traits> probe(const std::stop_token& stop) override {
    Traits traits{.name = settings().model};
    if (traits.name.empty()) {
      const auto listed = look_up(root_url() + "/api/tags", stop).value_or(nullptr);
      if (items_of(member(listed, "models")).empty()) return std::nullopt;
      traits.name = text_of(member(items_of(member(listed, "models")).front(), "name"));
    }
    const auto shown = look_up(root_url() + "/api/show", stop, to_text(json::object{{"model", traits.name}}));
    if (!shown) return std::nullopt;
    if (const auto* facts = member(*shown, "model_info").if_object()) {
      for (const auto& [key, value] : *facts) {
        if (key.ends_with(".context_length")) traits.window = std::min<size_t>(count_of(value), kLargestDefaultWindow);
      }
    }
    const auto& abilities = items_of(member(*shown, "capabilities"));
    const bool has_tools = abilities.empty() || std::ranges::count(abilities, "tools", text_of) > 0;
    traits.tools_as_json = !has_tools && settings().managed;
    traits.takes_tools = has_tools || traits.tools_as_json;
    return traits;
  }

  std::string chat_url() const override { return root_url() + "/api/chat"; }

  json::object encode(const ChatRequest& request, const Traits& traits) const override {
    auto messages = json_array(request.messages, encode_message);
    messages.insert(messages.begin(), json::object{{"role", "system"}, {"content", request.system}});
    json::object options{{"num_ctx", traits.window}, {"num_predict", reply_room(traits.window)}, {"temperature", 0}};
    if (!settings().stop_sequence.empty()) options["stop"].emplace_array().emplace_back(settings().stop_sequence);
    // Left to itself, Ollama drops the start of a long prompt and reports success.
    json::object body{{"model", traits.name}, {"messages", std::move(messages)},
                      {"options", options},   {"stream", true},
                      {"truncate", false},    {"shift", false}};
    if (request.tools.empty()) return body;
    if (traits.tools_as_json) {
      body["format"] = schema_of_call(request.tools);
    } else {
      body["tools"] = function_tools(request.tools);
    }
    return body;
  }

  void decode(const json::value& event, PartialReply& partial) const override {
    auto& reply = partial.reply;
    const auto& message = member(event, "message");
    reply.message.text += text_of(member(message, "content"));
    for (const auto& call : items_of(member(message, "tool_calls"))) {
      const auto& function = member(call, "function");
      reply.message.calls.push_back({.id = std::string(text_of(member(call, "id"))),
                                     .name = std::string(text_of(member(function, "name"))),
                                     .arguments = to_text(member(function, "arguments"))});
    }
    if (!is_true(member(event, "done"))) return;
    partial.ended = true;
    reply.usage = {count_of(member(event, "prompt_eval_count")), count_of(member(event, "eval_count"))};
    if (text_of(member(event, "done_reason")) == "length") reply.ending = Ending::cut_off;
  }
};

}  // namespace

std::unique_ptr<Model> make_ollama(const Settings& settings) { return std::make_unique<Ollama>(settings); }

}  // namespace querent::models
