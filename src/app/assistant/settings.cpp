#include "app/assistant/settings.h"

#include "models/http.h"
#include "system/files.h"

namespace querent::app {
namespace {

constexpr std::string_view kKeyName = "model";

models::Settings settings_in(const json::value& object) {
  return {.provider = std::string(text_of(member(object, "provider"))),
          .model = std::string(text_of(member(object, "model"))),
          .url = std::string(text_of(member(object, "url")))};
}

std::string first_of(const std::string& option, const char* variable) {
  return option.empty() ? system::environment(variable) : option;
}

Result<double> positive(const json::value& section, std::string_view key, double otherwise) {
  if (member(section, key).is_null()) return otherwise;
  const double value = number_of(member(section, key)).value_or(0);
  if (value > 0 && value <= 1e9) return value;
  return fail(Errc::usage, "the setting {} must be a number above 0", key);
}

}  // namespace

ModelChoice::ModelChoice(const system::Paths& paths, json::value section, AssistantOptions options)
    : saved_file_(paths.config / "model.json"),
      secrets_(paths.config / "model-key.json"),
      section_(std::move(section)),
      options_{first_of(options.provider, "QUERENT_PROVIDER"), first_of(options.model, "QUERENT_MODEL"),
               first_of(options.model_url, "QUERENT_MODEL_URL")} {}

/// What whoever started this process chose. Only that gets the keys of their environment.
Result<models::Settings> ModelChoice::from_operator() const {
  auto settings = settings_in(section_);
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
    saved.key = TRY(secrets_.get(kKeyName, models::origin_of(saved.url))).value_or(saved.key);
    settings = std::move(saved);
  }
  if (!settings) return settings;
  settings->window = static_cast<size_t>(TRY(positive(section_, "window", 0)));
  settings->timeout = from_seconds(TRY(positive(section_, "timeout_seconds", in_seconds(settings->timeout))));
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
  TRY(system::make_private_folder(saved_file_.parent_path()));
  if (member(wanted, "key").is_string()) {
    TRY(given.key.empty() ? secrets_.erase(kKeyName)
                          : secrets_.set(kKeyName, models::origin_of(settings.url), settings.key));
  }
  const json::object saved{{"provider", settings.provider}, {"model", settings.model}, {"url", settings.url}};
  TRY(system::write_file(saved_file_, to_text(saved), system::Readers::owner));
  saved_since_start_ = true;
  return {};
}

Result<AutoBudget> auto_budget(const json::value& section) {
  AutoBudget budget;
  const auto count = [&]<typename Count>(std::string_view key, Count& value) {
    return positive(section, key, static_cast<double>(value)).map([&](double set) { value = static_cast<Count>(set); });
  };
  const auto time = [&](std::string_view key, Milliseconds& value) {
    return positive(section, key, in_seconds(value)).map([&](double set) { value = from_seconds(set); });
  };
  TRY(count("statements", budget.database.statements));
  TRY(count("model_turns", budget.model_turns));
  TRY(count("statement_rows", budget.database.statement_rows));
  TRY(count("statement_bytes", budget.database.statement_bytes));
  TRY(time("run_seconds", budget.run_time));
  TRY(time("database_seconds", budget.database.database_time));
  TRY(time("statement_seconds", budget.database.statement_time));
  return budget;
}

}  // namespace querent::app
