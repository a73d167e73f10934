#include "app/home.h"

#include "system/files.h"
#include "system/toml.h"

namespace querent::app {

Result<Home> Home::open() {
  const auto paths = system::Paths::from_environment();
  json::value config = TRY(system::read_toml(paths.config / "config.toml"));
  Settings settings = TRY(Settings::from(config));
  TRY(system::make_private_folder(paths.state));
  auto store = TRY(store::Store::open(paths.state));
  TRY(store->prune(settings.retention));
  return Home{paths, std::move(config), std::move(settings), std::move(store),
              system::Secrets(paths.state / "secrets.json")};
}

}  // namespace querent::app
