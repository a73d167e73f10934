#pragma once

#include <filesystem>

namespace querent::system {

std::filesystem::path home_folder();

/// QUERENT_HOME, or Querent's XDG folders.
struct Paths {
  std::filesystem::path config;
  std::filesystem::path state;
  /// What can be fetched or computed again. It is shared by every QUERENT_HOME.
  std::filesystem::path cache;

  static Paths from_environment();
};

/// The value of an environment variable, or nothing where it is unset.
std::string environment(const char* name);

/// Whether `path` is `folder` or lies below it, once links are followed.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace querent::system
