#pragma once

#include <mutex>
#include <optional>

#include "models/http.h"
#include "models/model.h"

namespace querent::models {

/// A reply that is being put together from a stream.
struct PartialReply {
  ChatReply reply;
  /// The stream said that it was over. One that breaks off before that is cut off.
  bool ended = false;
  /// The index that the stream gave to each of the reply's calls.
  std::vector<double> call_indexes;
};

/// What the HTTP APIs have in common: probing once, streaming, retrying, and explaining a failure.
class RemoteModel : public Model {
 public:
  explicit RemoteModel(Settings settings) : settings_(std::move(settings)) {}

  Traits traits(const std::stop_token& stop) final;
  Result<> reach(const std::stop_token& stop) final;
  Result<ChatReply> chat(const ChatRequest& request, const std::stop_token& stop) final;

 protected:
  /// Absent where the server gave no answer at all, so that it is asked again next time.
  virtual std::optional<Traits> probe(const std::stop_token& stop) = 0;
  virtual std::string chat_url() const = 0;
  virtual std::vector<std::string> headers() const;
  virtual json::object encode(const ChatRequest& request, const Traits& traits) const = 0;
  /// Takes one event of a stream, or the whole of a reply that was not streamed.
  virtual void decode(const json::value& event, PartialReply& partial) const = 0;

  const Settings& settings() const { return settings_; }
  /// The URL without a last "/v1".
  std::string root_url() const;
  /// A quick side request.
  Result<json::value> look_up(const std::string& url, const std::stop_token& stop, std::string body = {}) const;

 private:
  struct Attempt;
  Result<Attempt> attempt(const json::object& body, Milliseconds timeout, const std::stop_token& stop) const;
  Error explain(const Attempt& failed, bool had_tools) const;

  Settings settings_;
  std::mutex mutex_;
  std::optional<Traits> traits_;
};

/// A count in a reply, or 0.
int64_t count_of(const json::value& value);
/// A call's arguments where they are a JSON object, or else an empty one.
json::object arguments_of(const ToolCall& call);
/// The tools in the form that OpenAI and Ollama share.
json::array function_tools(const std::vector<ToolSpec>& tools);
std::string_view name(Role role);
/// The tokens of a window that are kept for the reply.
size_t reply_room(size_t window);

std::unique_ptr<Model> make_openai(const Settings& settings);
std::unique_ptr<Model> make_anthropic(const Settings& settings);
std::unique_ptr<Model> make_ollama(const Settings& settings);

}  // namespace querent::models
