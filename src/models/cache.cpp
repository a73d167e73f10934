#include "models/cache.h"

#include <fcntl.h>
#include <sys/file.h>

#include "models/http.h"
#include "system/paths.h"

namespace querent::models {

std::string environment(const char* variable, const std::string& otherwise) {
  const auto value = system::environment(variable);
  return value.empty() ? otherwise : value;
}

fs::path own_cache() { return system::Paths::from_environment().cache; }

Result<fs::path> cache_folder(std::string_view name) {
  auto folder = own_cache() / name;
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

Result<system::Descriptor> lock_file(const fs::path& file, const std::stop_token& stop) {
  TRY(make_folder(file.parent_path()));
  system::Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) return system::file_error("write", file);
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!pause_for(Milliseconds(100), stop)) return fail(Errc::cancelled, "cancelled");
  }
  return lock;
}

}  // namespace querent::models
