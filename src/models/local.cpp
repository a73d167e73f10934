#include "models/local.h"

#include <array>
#include <mutex>

#include "base/text.h"
#include "models/http.h"
#include "models/runtime.h"
#include "models/weights.h"

namespace querent::models {
namespace {

/// Apache-licensed models that write SQL at a bearable speed on a CPU. The first that the hub gives is used.
constexpr std::array kDefaultModels{
    "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
    "ibm-granite/granite-3.3-2b-instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
};

constexpr size_t kDefaultWindow = 8192;
/// A CPU reads some fifty tokens a second, so by default a first prompt leaves most of the window empty.
constexpr size_t kDefaultPromptBudget = 3500;

/// The default models go on to explain each statement at length, which on a CPU takes longer than writing it.
constexpr std::string_view kEndOfBlock = "\n```\n\n";

std::vector<std::string> candidates(const Settings& settings) {
  if (!settings.model.empty()) return {settings.model};
  return {kDefaultModels.begin(), kDefaultModels.end()};
}

std::optional<Weights> weights_at_hand(const Settings& settings) {
  for (const auto& name : candidates(settings)) {
    if (auto weights = Weights::at_hand(name)) return weights;
  }
  return std::nullopt;
}

Result<Weights> choose_weights(const Settings& settings, const Notify& notify, const std::stop_token& stop) {
  if (auto weights = weights_at_hand(settings)) return std::move(*weights);
  std::vector<std::string> failures;
  for (const auto& name : candidates(settings)) {
    if (!failures.empty()) notify({fmt::format("Cannot get {}; trying {}", failures.back(), name)});
    auto weights = Weights::locate(name, stop);
    if (weights || stop.stop_requested()) return weights;
    failures.push_back(fmt::format("{} ({})", name, weights.error().message));
    if (weights.error().code != Errc::not_found) break;
  }
  return fail(Errc::model_unreachable, "cannot get {}. Name a GGUF file with --model, or a server with --model-url",
              join(failures, ", "));
}

class Local final : public Model {
 public:
  explicit Local(Settings settings) : settings_(std::move(settings)) {}

  Traits traits(const std::stop_token&) override {
    const auto weights = weights_at_hand(settings_);
    const bool sized = settings_.window != 0;
    return {.name = weights ? weights->name() : candidates(settings_).front(),
            .window = sized ? settings_.window : kDefaultWindow,
            .prompt_budget = sized ? settings_.window * 3 / 4 : kDefaultPromptBudget};
  }

  Result<> reach(const std::stop_token&) override { return require_runtime_or_installer(); }

  Result<Traits> prepare(const Notify& notify, const std::stop_token& stop) override {
    auto known = TRY(client(notify, stop))->traits(stop);
    known.prompt_budget = std::min(known.prompt_budget, traits(stop).prompt_budget);
    known.name = traits(stop).name;
    return known;
  }

  Result<ChatReply> chat(const ChatRequest& request, const std::stop_token& stop) override {
    return TRY(client([](const Progress&) {}, stop))->chat(request, stop);
  }

 private:
  /// Starts the server where it is not running.
  Result<std::shared_ptr<Model>> client(const Notify& notify, const std::stop_token& stop) {
    std::unique_lock lock(mutex_, std::defer_lock);
    while (!lock.try_lock()) {
      if (!pause_for(Milliseconds(20), stop)) return fail(Errc::cancelled, "cancelled");
    }
    if (server_ && server_->process.running()) return client_;
    const auto weights = TRY(choose_weights(settings_, notify, stop));
    const auto runtime = TRY(obtain_runtime(notify, stop));
    const auto gguf = TRY(weights.fetch(notify, stop));
    server_ = TRY(serve(runtime, gguf, Purpose::chat, traits(stop).window, stop));
    server_->settings.timeout = settings_.timeout;
    server_->settings.managed = true;
    if (settings_.model.empty()) server_->settings.stop_sequence = kEndOfBlock;
    return client_ = make_model(server_->settings);
  }

  Settings settings_;
  std::mutex mutex_;
  std::optional<LocalServer> server_;
  std::shared_ptr<Model> client_;
};

}  // namespace

std::unique_ptr<Model> make_local(const Settings& settings) { return std::make_unique<Local>(settings); }

std::string describe_local(const Settings& settings) {
  const auto weights = weights_at_hand(settings);
  const auto runtime = installed_runtime();
  return fmt::format("{}, run by {}", weights ? weights->name() : candidates(settings).front() + " (not fetched yet)",
                     runtime ? runtime->program.string() : "Ollama (not installed yet)");
}

}  // namespace querent::models
