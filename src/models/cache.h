#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "base/result.h"

namespace querent::models {

namespace fs = std::filesystem;

/// The variable's value, or `otherwise` where it is unset or empty.
std::string environment(const char* variable, const std::string& otherwise = {});

/// XDG_CACHE_HOME, or ~/.cache.
fs::path user_cache();

/// Our folder `name` in the user's cache, made if need be.
Result<fs::path> cache_folder(std::string_view name);

Result<> make_folder(const fs::path& folder);
Result<> move_file(const fs::path& from, const fs::path& to);
bool is_present(const fs::path& path);
/// Zero for a file that is not there.
uint64_t size_of(const fs::path& file);
Result<std::string> contents_of(const fs::path& file);

/// Keeps other processes and threads from doing the same piece of work.
class FileLock {
 public:
  static Result<FileLock> acquire(const fs::path& file, const std::stop_token& stop);

 private:
  explicit FileLock(std::FILE* file) : file_(file, std::fclose) {}

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace querent::models
