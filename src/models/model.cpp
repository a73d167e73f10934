#include "models/model.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "models/cache.h"
#include "models/http.h"
#include "models/local.h"
#include "models/remote.h"

namespace querent::models {
namespace {

struct Provider {
  std::string_view name;
  const char* url;
  const char* key_variable;
  std::unique_ptr<Model> (*make)(const Settings&);
};

constexpr std::array kProviders{
    Provider{"openai", "https://api.openai.com/v1", "OPENAI_API_KEY", make_openai},
    Provider{"anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", make_anthropic},
    Provider{"ollama", "http://127.0.0.1:11434", "", make_ollama},
    Provider{"local", "", "", make_local},
};

}  // namespace

Result<Settings> completed(Settings settings) {
  if (settings.provider.empty()) settings.provider = settings.url.empty() ? "local" : "openai";
  settings.provider = lower(settings.provider);
  const auto* provider = std::ranges::find(kProviders, settings.provider, &Provider::name);
  if (provider == kProviders.end()) {
    return fail(Errc::usage, "unknown provider '{}': use openai, anthropic, ollama or local", settings.provider);
  }
  if (settings.provider == "local") {
    if (!settings.url.empty()) return fail(Errc::usage, "the provider local starts its own server and takes no URL");
    return settings;
  }

  if (settings.url.empty()) settings.url = provider->url;
  while (settings.url.ends_with('/')) settings.url.pop_back();
  if (origin_of(settings.url).empty()) return fail(Errc::usage, "the model's URL must start with http:// or https://");
  const bool own_host = origin_of(settings.url) == origin_of(provider->url);
  if (own_host && settings.key.empty()) settings.key = key_in_environment(settings.provider);
  settings.key = std::string(trim(settings.key));
  if (printable(settings.key) != settings.key) return fail(Errc::usage, "the model's key holds a control character");
  if (settings.model.empty() && own_host && settings.provider != "ollama") {
    return fail(Errc::usage, "name the {} model to use with --model", settings.provider);
  }
  return settings;
}

std::string key_in_environment(std::string_view provider) {
  const auto* known = std::ranges::find(kProviders, provider, &Provider::name);
  return known == kProviders.end() ? "" : environment(known->key_variable);
}

std::string location_of(const Settings& settings) {
  return settings.url.empty() || is_loopback(settings.url) ? "this machine" : origin_of(settings.url);
}

std::unique_ptr<Model> make_model(const Settings& settings) {
  return std::ranges::find(kProviders, settings.provider, &Provider::name)->make(settings);
}

}  // namespace querent::models
