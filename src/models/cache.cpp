#include "models/cache.h"

#include <sys/file.h>

#include <cstring>
#include <fstream>

#include "models/http.h"

namespace querent::models {

std::string environment(const char* variable, const std::string& otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

fs::path user_cache() { return environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache"); }

Result<fs::path> cache_folder(std::string_view name) {
  auto folder = user_cache() / "querent" / name;
  TRY(make_folder(folder));
  return folder;
}

Result<> make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return fail(Errc::storage, "cannot make {}: {}", folder.string(), error.message());
  return {};
}

Result<> move_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) return fail(Errc::storage, "cannot write {}: {}", to.string(), error.message());
  return {};
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

uint64_t size_of(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  return error ? 0 : size;
}

Result<std::string> contents_of(const fs::path& file) {
  std::string contents(size_of(file), '\0');
  if (!std::ifstream(file, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    return fail(Errc::storage, "cannot read {}", file.string());
  }
  return contents;
}

Result<FileLock> FileLock::acquire(const fs::path& file, const std::stop_token& stop) {
  TRY(make_folder(file.parent_path()));
  FileLock lock(std::fopen(file.c_str(), "ae"));
  if (!lock.file_) return fail(Errc::storage, "cannot write {}: {}", file.string(), std::strerror(errno));
  while (flock(fileno(lock.file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!pause_for(Milliseconds(100), stop)) return fail(Errc::cancelled, "cancelled");
  }
  return lock;
}

}  // namespace querent::models
