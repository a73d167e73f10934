#include "app/assistant/settings.h"

#include "models/http.h"
#include "system/files.h"

namespace querent::app {
namespace {

constexpr int64_t kSmallestWindow = 512;
constexpr std::string_view kKeyName = "model key";

models::Settings settings_in(const json::value& object) {
  return {.provider = std::string(text_of(member(object, "provider"))),
          .model = std::string(text_of(member(object, "model"))),
          .url = std::string(text_of(member(object, "url")))};
}

}  // namespace

std::string first_of(const std::string& option, const char* variable, std::string_view configured) {
  const auto given = option.empty() ? system::environment(variable) : option;
  return given.empty() ? std::string(configured) : given;
}

ModelChoice::ModelChoice(const Home& home, const AssistantOptions& options)
    : saved_file_(home.paths.state / "model.json"),
      home_(home),
      options_{first_of(options.provider, "QUERENT_PROVIDER"), first_of(options.model, "QUERENT_MODEL"),
               first_of(options.model_url, "QUERENT_MODEL_URL")} {}

/// What whoever started this process chose. Only that gets the keys of their environment.
Result<models::Settings> ModelChoice::from_operator() const {
  auto settings = settings_in(member(home_.config, "model"));
  if (!options_.model_url.empty() || (!options_.provider.empty() && options_.provider != settings.provider)) {
    settings = {.provider = options_.provider, .url = options_.model_url};
  }
  if (!options_.model.empty()) settings.model = options_.model;
  settings.key = system::environment("QUERENT_MODEL_KEY");
  if (settings.key.empty() && models::is_loopback(settings.url))
    settings.key = models::key_in_environment(settings.provider);
  return models::completed(std::move(settings));
}

Result<models::Settings> ModelChoice::resolve() const {
  const bool overridden = !saved_since_start_ && (!options_.provider.empty() || !options_.model_url.empty());
  std::error_code ignored;
  auto settings = from_operator();
  if (!overridden && std::filesystem::exists(saved_file_, ignored)) {
    auto saved = settings_in(TRY(parse_json(TRY(system::read_text_file(saved_file_)))));
    if (!saved_since_start_ && !options_.model.empty()) saved.model = options_.model;
    saved = TRY(models::completed(std::move(saved)));
    if (settings && models::origin_of(settings->url) == models::origin_of(saved.url)) saved.key = settings->key;
    saved.key = TRY(home_.secrets.get(kKeyName, models::origin_of(saved.url))).value_or(saved.key);
    settings = std::move(saved);
  }
  if (!settings) return settings;
  const auto section =
      TRY(Section::of(home_.config, "model", {"provider", "model", "url", "window", "timeout_seconds"}));
  int64_t window = 0;
  TRY(section.read("window", window, kSmallestWindow));
  TRY(section.read_seconds("timeout_seconds", settings->timeout));
  settings->window = window;
  return settings;
}

Result<ModelChoice::Chosen> ModelChoice::current() {
  const std::lock_guard lock(mutex_);
  const auto settings = TRY(resolve());
  if (!chosen_.model || chosen_.settings != settings) chosen_ = {settings, models::make_model(settings)};
  return chosen_;
}

Result<> ModelChoice::save(const json::value& wanted) {
  auto given = settings_in(wanted);
  given.key = text_of(member(wanted, "key"));
  const auto settings = TRY(models::completed(given));
  if (settings.url.find_first_of("@?#") != std::string::npos) {
    return fail(Errc::usage, "the model's URL may hold no account, query or fragment; give a key as the key");
  }
  const std::lock_guard lock(mutex_);
  if (member(wanted, "key").is_string()) {
    TRY(given.key.empty() ? home_.secrets.erase(kKeyName)
                          : home_.secrets.set(kKeyName, models::origin_of(settings.url), settings.key));
  }
  const json::object saved{{"provider", settings.provider}, {"model", settings.model}, {"url", settings.url}};
  TRY(system::write_file(saved_file_, to_text(saved), system::Readers::owner));
  saved_since_start_ = true;
  return {};
}

Result<AutoBudget> auto_budget(const json::value& config) {
  const auto section = TRY(Section::of(config, "auto",
                                       {"statements", "model_turns", "statement_rows", "statement_bytes", "run_seconds",
                                        "database_seconds", "statement_seconds"}));
  const auto count = [&]<typename Count>(std::string_view key, Count& value) {
    auto given = static_cast<int64_t>(value);
    return section.read(key, given, 1).map([&] { value = static_cast<Count>(std::min<int64_t>(given, INT32_MAX)); });
  };
  AutoBudget budget;
  TRY(count("statements", budget.database.statements));
  TRY(count("model_turns", budget.model_turns));
  TRY(count("statement_rows", budget.database.statement_rows));
  TRY(count("statement_bytes", budget.database.statement_bytes));
  TRY(section.read_seconds("run_seconds", budget.run_time));
  TRY(section.read_seconds("database_seconds", budget.database.database_time));
  TRY(section.read_seconds("statement_seconds", budget.database.statement_time));
  return budget;
}

}  // namespace querent::app
