#include <algorithm>
#include <atomic>

#include "models/remote.h"
#include "models/tools_as_json.h"

namespace querent::models {
namespace {

/// Hosted services seldom state a window, and none of today's has less.
constexpr size_t kHostedWindow = 128'000;

json::object encode_call(const ToolCall& call) {
  const json::object function{{"name", call.name}, {"arguments", to_text(arguments_of(call))}};
  json::object encoded{{"id", call.id}, {"type", "function"}, {"function", function}};
  if (!call.attachment.is_null()) encoded["extra_content"] = call.attachment;
  return encoded;
}

json::object encode_message(const Message& message) {
  json::object encoded{{"role", name(message.role)}, {"content", message.text}};
  if (message.role == Role::tool) encoded["tool_call_id"] = message.call_id;
  if (!message.calls.empty()) encoded["tool_calls"] = json_array(message.calls, encode_call);
  return encoded;
}

/// The call that a piece continues. Some servers give no index, or the same one to every call.
ToolCall& call_for(const json::value& piece, PartialReply& partial) {
  auto& calls = partial.reply.message.calls;
  const auto index = number_of(member(piece, "index"));
  const auto id = text_of(member(piece, "id"));
  const bool named = !text_of(member(member(piece, "function"), "name")).empty();
  for (size_t i = calls.size(); i-- > 0;) {
    const bool same_id = id.empty() || calls[i].id.empty() || id == calls[i].id;
    if (index ? partial.call_indexes[i] == *index && same_id : id.empty() ? !named : id == calls[i].id) return calls[i];
  }
  partial.call_indexes.push_back(index.value_or(-1));
  return calls.emplace_back();
}

void decode_call(const json::value& piece, PartialReply& partial) {
  auto& call = call_for(piece, partial);
  const auto& function = member(piece, "function");
  const auto& arguments = member(function, "arguments");
  if (call.id.empty()) call.id = text_of(member(piece, "id"));
  if (call.name.empty()) call.name = text_of(member(function, "name"));
  call.arguments += arguments.is_object() ? to_text(arguments) : std::string(text_of(arguments));
  if (const auto& extra = member(piece, "extra_content"); !extra.is_null()) call.attachment = extra;
}

class OpenAi final : public RemoteModel {
 public:
  using RemoteModel::RemoteModel;

 private:
  std::optional<Traits> probe(const std::stop_token& stop) override {
    const auto listed = look_up(settings().url + "/models", stop);
    if (!listed) return std::nullopt;
    Traits traits{.window = settings().url.starts_with("https") && !is_loopback(settings().url) ? kHostedWindow : 0};
    for (const auto& model : items_of(member(*listed, "data"))) {
      if (!settings().model.empty() && text_of(member(model, "id")) != settings().model) continue;
      traits.name = text_of(member(model, "id"));
      for (const auto* field : {"context_window", "context_length", "max_model_len"}) {
        if (count_of(member(model, field)) > 0) traits.window = count_of(member(model, field));
      }
      break;
    }
    // Only llama.cpp has this page.
    const auto properties = look_up(root_url() + "/props", stop).value_or(nullptr);
    if (const auto window = count_of(member(member(properties, "default_generation_settings"), "n_ctx"))) {
      traits.window = window;
      is_llama_cpp_ = true;
      traits.tools_as_json = member(member(properties, "chat_template_caps"), "supports_tool_calls") == false;
    }
    return traits;
  }

  std::string chat_url() const override { return settings().url + "/chat/completions"; }

  json::object encode(const ChatRequest& request, const Traits& traits) const override {
    auto messages = json_array(request.messages, encode_message);
    if (!request.system.empty()) {
      messages.insert(messages.begin(), json::object{{"role", "system"}, {"content", request.system}});
    }
    json::object body{{"model", traits.name},
                      {"messages", std::move(messages)},
                      {"temperature", 0},
                      {"stream", true},
                      {"stream_options", json::object{{"include_usage", true}}}};
    // Other servers get no cap: they disagree on its name, and hidden reasoning can use all of it.
    if (is_llama_cpp_) body["max_tokens"] = reply_room(traits.window);
    if (!settings().stop_sequence.empty()) body["stop"] = settings().stop_sequence;
    if (request.tools.empty()) return body;
    if (traits.tools_as_json) {
      body["json_schema"] = schema_of_call(request.tools);
    } else {
      body["tools"] = function_tools(request.tools);
    }
    return body;
  }

  void decode(const json::value& event, PartialReply& partial) const override {
    auto& reply = partial.reply;
    if (const auto& usage = member(event, "usage"); usage.is_object()) {
      reply.usage = {count_of(member(usage, "prompt_tokens")), count_of(member(usage, "completion_tokens"))};
    }
    if (items_of(member(event, "choices")).empty()) return;
    const auto& choice = items_of(member(event, "choices")).front();
    const bool whole = member(choice, "message").is_object();
    const auto& delta = member(choice, whole ? "message" : "delta");
    const auto refusal = text_of(member(delta, "refusal"));
    const auto reason = text_of(member(choice, "finish_reason"));
    reply.message.text.append(text_of(member(delta, "content"))).append(refusal);
    for (const auto& piece : items_of(member(delta, "tool_calls"))) decode_call(piece, partial);
    if (reason == "length") reply.ending = Ending::cut_off;
    if (reason == "content_filter" || !refusal.empty()) reply.ending = Ending::refused;
    partial.ended = partial.ended || whole || !reason.empty();
  }

  std::atomic<bool> is_llama_cpp_ = false;
};

}  // namespace

std::unique_ptr<Model> make_openai(const Settings& settings) { return std::make_unique<OpenAi>(settings); }

}  // namespace querent::models
