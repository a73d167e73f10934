#pragma once

#include <mutex>

#include "app/assistant/service.h"
#include "models/model.h"

namespace querent::app {

/// Which model answers: by the command line, the environment, what the studio saved, or the configuration.
class ModelChoice {
 public:
  struct Chosen {
    models::Settings settings;
    std::shared_ptr<models::Model> model;
  };

  ModelChoice(const Home& home, const AssistantOptions& options);

  /// The same model while the settings stay the same, so that a local one stays up.
  Result<Chosen> current();
  Result<> save(const json::value& wanted);

 private:
  Result<models::Settings> from_operator() const;
  Result<models::Settings> resolve() const;

  std::filesystem::path saved_file_;
  const Home& home_;
  AssistantOptions options_;
  std::mutex mutex_;
  bool saved_since_start_ = false;
  Chosen chosen_;
};

struct AutoBudget {
  gate::Budget database;
  int model_turns = 36;
  Milliseconds run_time{450'000};
};

Result<AutoBudget> auto_budget(const json::value& config);

/// The first that is set of a command line's option, an environment variable and a configured value.
std::string first_of(const std::string& option, const char* variable, std::string_view configured = {});

}  // namespace querent::app
