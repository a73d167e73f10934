#include "models/remote.h"

namespace querent::models {
namespace {

constexpr size_t kUsualWindow = 200'000;
constexpr size_t kMaxOutputTokens = 8192;

json::array blocks_of(const Message& message) {
  json::array blocks = message.thinking;
  if (message.role == Role::tool) {
    blocks.push_back(
        json::object{{"type", "tool_result"}, {"tool_use_id", message.call_id}, {"content", message.text}});
  } else if (message.text.find_first_not_of(" \t\r\n") != std::string::npos) {
    blocks.push_back(json::object{{"type", "text"}, {"text", message.text}});
  }
  for (const auto& call : message.calls) {
    blocks.push_back(
        json::object{{"type", "tool_use"}, {"id", call.id}, {"name", call.name}, {"input", arguments_of(call)}});
  }
  return blocks;
}

/// Roles must alternate, so all the results of one turn share a message.
json::array encode_messages(const std::vector<Message>& messages) {
  json::array encoded;
  for (const auto& message : messages) {
    const std::string_view role = message.role == Role::assistant ? "assistant" : "user";
    for (auto& block : blocks_of(message)) {
      if (encoded.empty() || text_of(member(encoded.back(), "role")) != role) {
        encoded.push_back(json::object{{"role", role}, {"content", json::array()}});
      }
      encoded.back().as_object()["content"].as_array().push_back(std::move(block));
    }
  }
  return encoded;
}

void begin_block(const json::value& block, Message& message) {
  const auto type = text_of(member(block, "type"));
  if (type == "text") message.text += text_of(member(block, "text"));
  if (type == "thinking" || type == "redacted_thinking") message.thinking.push_back(block);
  if (type == "tool_use") {
    const auto& input = member(block, "input");
    message.calls.push_back({.id = std::string(text_of(member(block, "id"))),
                             .name = std::string(text_of(member(block, "name"))),
                             .arguments = input.is_object() && !input.as_object().empty() ? to_text(input) : ""});
  }
}

void continue_block(const json::value& delta, Message& message) {
  message.text += text_of(member(delta, "text"));
  if (!message.calls.empty()) message.calls.back().arguments += text_of(member(delta, "partial_json"));
  for (const auto* field : {"thinking", "signature"}) {
    if (message.thinking.empty() || !member(delta, field).is_string()) continue;
    auto& sofar = message.thinking.back().as_object()[field];
    (sofar.is_string() ? sofar.as_string() : sofar.emplace_string()).append(text_of(member(delta, field)));
  }
}

void read_usage(const json::value& usage, TokenUsage& total) {
  const int64_t input = count_of(member(usage, "input_tokens")) + count_of(member(usage, "cache_read_input_tokens")) +
                        count_of(member(usage, "cache_creation_input_tokens"));
  total = {std::max(total.input, input), std::max(total.output, count_of(member(usage, "output_tokens")))};
}

class Anthropic final : public RemoteModel {
 public:
  using RemoteModel::RemoteModel;

 private:
  std::optional<Traits> probe(const std::stop_token& stop) override {
    const auto model = look_up(root_url() + "/v1/models/" + settings().model, stop).value_or(nullptr);
    const size_t window = count_of(member(model, "max_input_tokens"));
    return Traits{.window = window > 0 ? window : kUsualWindow};
  }

  std::string chat_url() const override { return root_url() + "/v1/messages"; }

  std::vector<std::string> headers() const override {
    return {"x-api-key: " + settings().key, "anthropic-version: 2023-06-01"};
  }

  /// Current models refuse `temperature`.
  json::object encode(const ChatRequest& request, const Traits& traits) const override {
    json::object body{{"model", traits.name},
                      {"max_tokens", kMaxOutputTokens},
                      {"messages", encode_messages(request.messages)},
                      {"stream", true}};
    if (!request.system.empty()) {
      body["system"].emplace_array().push_back(json::object{
          {"type", "text"}, {"text", request.system}, {"cache_control", json::object{{"type", "ephemeral"}}}});
    }
    if (!request.tools.empty()) {
      body["tools"] = json_array(request.tools, [](const ToolSpec& tool) {
        return json::object{{"name", tool.name}, {"description", tool.description}, {"input_schema", tool.parameters}};
      });
    }
    return body;
  }

  void decode(const json::value& event, PartialReply& partial) const override {
    auto& reply = partial.reply;
    const auto type = text_of(member(event, "type"));
    const bool whole = type == "message";
    for (const auto& block : items_of(member(event, "content"))) begin_block(block, reply.message);
    if (type == "content_block_start") begin_block(member(event, "content_block"), reply.message);
    if (type == "content_block_delta") continue_block(member(event, "delta"), reply.message);
    read_usage(member(type == "message_start" ? member(event, "message") : event, "usage"), reply.usage);

    const auto reason = text_of(member(whole ? event : member(event, "delta"), "stop_reason"));
    if (reason == "refusal") reply.ending = Ending::refused;
    if (reason == "max_tokens" || reason == "model_context_window_exceeded" || reason == "pause_turn") {
      reply.ending = Ending::cut_off;
    }
    partial.ended = partial.ended || whole || type == "message_stop";
  }
};

}  // namespace

std::unique_ptr<Model> make_anthropic(const Settings& settings) { return std::make_unique<Anthropic>(settings); }

}  // namespace querent::models
