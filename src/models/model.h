#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/messages.h"
#include "base/result.h"
#include "base/time.h"

namespace querent::models {

struct Settings {
  /// "openai", "anthropic", "ollama" or "local".
  std::string provider;
  std::string model;
  std::string url;
  std::string key;
  /// In tokens. Zero asks the server.
  size_t window = 0;
  /// For one turn, retries included.
  Milliseconds timeout{600'000};
  /// For the servers that Querent starts: text that ends a reply, and whether a model without tools is given them as
  /// JSON.
  std::string stop_sequence;
  bool managed = false;

  bool operator==(const Settings&) const = default;
};

/// Fills in what was left out and refuses what cannot work. A provider's own key variable, such as OPENAI_API_KEY,
/// is used only for that provider's own host.
Result<Settings> completed(Settings settings);

/// The value of the provider's own key variable.
std::string key_in_environment(std::string_view provider);

/// Where requests go, for a person: "this machine", or an origin.
std::string location_of(const Settings& settings);

struct Traits {
  std::string name;
  size_t window = 0;
  /// The tokens that a request may take: the window, less room for the reply.
  size_t prompt_budget = 0;

  /// False only where the server says so.
  bool takes_tools = true;
  /// Its chat template has no tools, so a call is a reply that the server holds to a JSON Schema.
  bool tools_as_json = false;
};

/// Safe to use from several threads.
class Model {
 public:
  virtual ~Model() = default;

  /// Asks the server once. It starts and downloads nothing, and assumes modest figures where it gets no answer.
  virtual Traits traits(const std::stop_token& stop) = 0;

  /// Fails where a turn could not be had: the server does not answer or refuses the key, or there is no runtime.
  virtual Result<> reach(const std::stop_token& stop) = 0;

  /// Does what a first turn needs, which may be a download, and gives the traits of the model that will answer.
  virtual Result<Traits> prepare(const Notify&, const std::stop_token& stop) { return traits(stop); }

  /// A request that overflows the window fails with `too_large`.
  virtual Result<ChatReply> chat(const ChatRequest& request, const std::stop_token& stop) = 0;
};

/// Takes completed settings, and does no I/O.
std::unique_ptr<Model> make_model(const Settings& settings);

}  // namespace querent::models
