#pragma once

#include <memory>

#include "app/settings.h"
#include "store/store.h"
#include "system/paths.h"
#include "system/secrets.h"

namespace querent::app {

/// What Querent keeps on this machine: the configuration, the store and the secrets.
struct Home {
  system::Paths paths;
  /// All of config.toml. Read a table of it with Section.
  json::value config;
  Settings settings;
  std::unique_ptr<store::Store> store;
  system::Secrets secrets;

  static Result<Home> open();
};

}  // namespace querent::app
