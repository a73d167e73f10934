#include "system/paths.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace querent::system {
namespace {

namespace fs = std::filesystem;

fs::path xdg_folder(const char* variable, const char* below_home) {
  const fs::path given = environment(variable);
  return (given.is_absolute() ? given : home_folder() / below_home) / "querent";
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path home_folder() {
  if (fs::path home = environment("HOME"); !home.empty()) return home;
  const passwd* account = getpwuid(getuid());
  return account != nullptr ? account->pw_dir : "/";
}

Paths Paths::from_environment() {
  const fs::path cache = xdg_folder("XDG_CACHE_HOME", ".cache");
  if (const fs::path home = environment("QUERENT_HOME"); !home.empty()) {
    return {fs::absolute(home), fs::absolute(home), cache};
  }
  return {xdg_folder("XDG_CONFIG_HOME", ".config"), xdg_folder("XDG_STATE_HOME", ".local/state"), cache};
}

bool is_within(const fs::path& path, const fs::path& folder) {
  std::error_code ignored;
  const auto resolve = [&](const fs::path& given) {
    return fs::weakly_canonical(fs::absolute(given, ignored), ignored);
  };
  const fs::path relative = resolve(path).lexically_relative(resolve(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace querent::system
