#include "models/remote.h"

#include <curl/curl.h>

#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "models/event_stream.h"
#include "models/tools_as_json.h"

namespace querent::models {
namespace {

constexpr int kRetries = 3;
constexpr Milliseconds kFirstBackoff{400};
constexpr Milliseconds kLongestWait{120'000};
constexpr Milliseconds kProbeTimeout{3000};
constexpr size_t kAssumedWindow = 8192;
constexpr size_t kMaxReplyBytes = 1 << 20;
constexpr size_t kMaxCalls = 64;

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.find(phrase) != std::string_view::npos; });
}

/// Servers send `{error: {message}}`, `{error: "..."}`, `{message}`, or one of those in an array.
std::string message_in(const std::string& body) {
  const auto parsed = parse_json(body).value_or(nullptr);
  const auto& top = items_of(parsed).empty() ? parsed : items_of(parsed).front();
  for (const auto* place : {&member(member(top, "error"), "message"), &member(top, "error"), &member(top, "message")}) {
    if (!text_of(*place).empty()) return std::string(text_of(*place));
  }
  return std::string(trim(body));
}

std::optional<Milliseconds> requested_wait(const HttpResponse& response) {
  const auto bounded = [](double seconds) { return from_seconds(seconds > 0 ? std::min(seconds, 1e6) : 0); };
  if (const auto wait = parse_number<double>(response.header("retry-after-ms"))) return bounded(*wait / 1000);
  const auto after = response.header("retry-after");
  if (const auto wait = parse_number<double>(after)) return bounded(*wait);
  const time_t date = curl_getdate(after.c_str(), nullptr);
  return date < 0 ? std::nullopt : std::optional(bounded(std::difftime(date, std::time(nullptr))));
}

bool is_oversize(const Message& message) {
  size_t bytes = message.text.size();
  for (const auto& call : message.calls) bytes += call.arguments.size();
  return bytes > kMaxReplyBytes || message.calls.size() + message.thinking.size() > kMaxCalls;
}

}  // namespace

struct RemoteModel::Attempt {
  HttpResponse response;
  PartialReply partial;

  bool failed() const { return !response.ok() || !response.error_body.empty(); }
  bool says(std::initializer_list<std::string_view> phrases) const {
    return mentions(lower(response.error_body), phrases);
  }
  bool overflowed() const {
    return says({"exceed_context_size", "context_length_exceeded", "context length", "prompt is too long",
                 "context window", "context size"});
  }
  bool is_transient() const {
    if (overflowed() || says({"insufficient_quota"})) return false;
    if (const auto advice = response.header("x-should-retry"); !advice.empty()) return advice == "true";
    if (response.ok()) return says({"overloaded", "rate_limit", "api_error", "server_error"});
    return response.status == 408 || response.status == 409 || response.status == 429 || response.status >= 500;
  }
  /// Takes out a field that is only a preference and that the server objects to.
  bool drop_refused_field(json::object& body) const {
    if (response.status != 400 && response.status != 422) return false;
    const auto drop = [&](std::string_view field) { return says({field}) && body.erase(field) > 0; };
    return drop("temperature") || drop("stream_options");
  }
};

Traits RemoteModel::traits(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  if (!traits_) traits_ = probe(stop);
  Traits traits = traits_.value_or(Traits{});
  if (!settings_.model.empty()) traits.name = settings_.model;
  if (traits.name.empty()) traits.name = "default";
  if (settings_.window != 0) traits.window = settings_.window;
  if (traits.window == 0) traits.window = kAssumedWindow;
  traits.prompt_budget = traits.window - reply_room(traits.window);
  return traits;
}

Result<> RemoteModel::reach(const std::stop_token& stop) {
  const auto base = settings_.provider == "openai" ? settings_.url : root_url() + "/v1";
  auto response = send(
      {.url = base + "/models", .headers = headers(), .timeout = kProbeTimeout},
      [](long, std::string_view) { return false; }, stop);
  if (!response) return fail(Errc::model_unreachable, "{}", response.error().message);
  if (response->status == 401 || response->status == 403) return fail(explain({std::move(*response), {}}, false));
  return {};
}

Result<ChatReply> RemoteModel::chat(const ChatRequest& request, const std::stop_token& stop) {
  const auto known = traits(stop);
  const bool tools_as_json = known.tools_as_json && !request.tools.empty();
  auto body = encode(tools_as_json ? with_tools_in_text(request) : request, known);
  const auto start = Clock::now();
  for (int retries = 0;;) {
    auto tried = TRY(attempt(body, std::max(settings_.timeout - since(start), Milliseconds(1)), stop));
    if (!tried.failed()) {
      auto& reply = tried.partial.reply;
      if (!tried.partial.ended) reply.ending = Ending::cut_off;
      if (tools_as_json) read_call_from_text(reply.message);
      for (size_t number = 0; auto& call : reply.message.calls) {
        if (call.id.empty()) call.id = fmt::format("call_{}_{}", request.messages.size(), ++number);
      }
      return std::move(reply);
    }
    if (tried.drop_refused_field(body)) continue;
    const auto wait = requested_wait(tried.response).value_or(kFirstBackoff * (1 << retries));
    if (!tried.is_transient() || ++retries > kRetries ||
        wait > std::min(kLongestWait, settings_.timeout - since(start))) {
      return fail(explain(tried, !request.tools.empty()));
    }
    if (!pause_for(wait, stop)) return fail(Errc::cancelled, "cancelled");
  }
}

Result<RemoteModel::Attempt> RemoteModel::attempt(const json::object& body, Milliseconds timeout,
                                                  const std::stop_token& stop) const {
  PartialReply partial;
  std::string stream_error;
  EventStream stream([&](const json::value& event) {
    if (member(event, "error").is_null()) {
      decode(event, partial);
    } else {
      stream_error = to_text(event);
    }
    return stream_error.empty() && !is_oversize(partial.reply.message);
  });
  auto response = send(
      {.url = chat_url(), .headers = headers(), .body = to_text(body), .timeout = timeout},
      [&](long, std::string_view piece) { return stream.feed(piece); }, stop);
  if (!response && response.error().code == Errc::timeout) {
    return fail(Errc::model_unreachable, "the model at {} did not answer within {} s", origin_of(settings_.url),
                in_seconds(settings_.timeout));
  }
  if (!response) return fail(response.error());
  if (response->ok()) {
    if (response->complete) stream.finish();
    partial.ended = (partial.ended || stream.said_done()) && !is_oversize(partial.reply.message);
    response->error_body = stream.had_events() ? stream_error : "the answer is not that of a chat API";
  }
  return Attempt{std::move(*response), std::move(partial)};
}

Error RemoteModel::explain(const Attempt& failed, bool had_tools) const {
  auto detail = message_in(failed.response.error_body);
  for (size_t at = 0; !settings_.key.empty() && (at = detail.find(settings_.key, at)) != std::string::npos; at += 3) {
    detail.replace(at, settings_.key.size(), "***");
  }
  const long status = failed.response.status;
  if (status == 401) {
    // Providers quote a part of the key that they refuse.
    detail = settings_.key.empty() ? "it needs a key: set QUERENT_MODEL_KEY" : "it refused the key";
  } else if (status / 100 == 3) {
    detail = "it redirects, and a request is not sent on: give the final URL";
  } else if (had_tools && !failed.is_transient() && !failed.overflowed() && failed.says({"tool"})) {
    detail = "this model cannot call tools, which AUTO mode needs; plan mode needs none. The server said: " + detail;
  }
  return {failed.overflowed() ? Errc::too_large : Errc::model_unreachable,
          fmt::format("the model at {} failed{}: {}", origin_of(settings_.url),
                      failed.response.ok() ? "" : fmt::format(" with HTTP {}", status), shorten(detail, 600))};
}

std::vector<std::string> RemoteModel::headers() const {
  if (settings_.key.empty()) return {};
  return {"Authorization: Bearer " + settings_.key};
}

std::string RemoteModel::root_url() const {
  return settings_.url.substr(0, settings_.url.size() - (settings_.url.ends_with("/v1") ? 3 : 0));
}

Result<json::value> RemoteModel::look_up(const std::string& url, const std::stop_token& stop, std::string body) const {
  auto answer = fetch_json({.url = url, .headers = headers(), .body = std::move(body), .timeout = kProbeTimeout}, stop);
  const bool unanswered =
      !answer && (answer.error().code == Errc::model_unreachable || answer.error().code == Errc::cancelled);
  return answer || unanswered ? answer : json::value();
}

int64_t count_of(const json::value& value) {
  return static_cast<int64_t>(std::clamp(number_of(value).value_or(0), 0.0, 1e12));
}

json::object arguments_of(const ToolCall& call) {
  const auto parsed = parse_json(call.arguments);
  return parsed && parsed->is_object() ? parsed->as_object() : json::object();
}

json::array function_tools(const std::vector<ToolSpec>& tools) {
  return json_array(tools, [](const ToolSpec& tool) {
    const json::object function{
        {"name", tool.name}, {"description", tool.description}, {"parameters", tool.parameters}};
    return json::object{{"type", "function"}, {"function", function}};
  });
}

std::string_view name(Role role) { return role == Role::user ? "user" : role == Role::tool ? "tool" : "assistant"; }

size_t reply_room(size_t window) { return std::min<size_t>(window / 4, 16384); }

}  // namespace querent::models
