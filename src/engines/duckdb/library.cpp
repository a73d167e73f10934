#include "engines/duckdb/library.h"

#include <dlfcn.h>

#include <filesystem>

namespace querent::engines::duckdb {
namespace {

Result<Library> load() {
  std::error_code ignored;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  // It lies beside the program in a build folder only.
  auto file = folder / "libduckdb.so";
  if (!std::filesystem::exists(file, ignored)) file = folder.parent_path() / "lib/querent/libduckdb.so";
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return fail(Errc::database_unreachable, "cannot load DuckDB: {}", dlerror());
  Library library;
#define QUERENT_RESOLVE(name)                                                              \
  library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, "duckdb_" #name)); \
  if (library.name == nullptr) return fail(Errc::database_unreachable, "cannot load DuckDB: {}", dlerror());
  QUERENT_DUCKDB_FUNCTIONS(QUERENT_RESOLVE)
  return library;
}

const Result<Library>& loaded() {
  static const Result<Library> library = load();
  return library;
}

}  // namespace

Result<> load_library() {
  if (!loaded()) return fail(loaded().error());
  return {};
}

const Library& api() { return *loaded(); }

}  // namespace querent::engines::duckdb
