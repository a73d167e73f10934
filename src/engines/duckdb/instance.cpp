#include "engines/duckdb/instance.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "engines/queries.h"

namespace querent::engines::duckdb {
namespace {

struct Opening {
  std::weak_ptr<Instance> instance;
  Access access;
};

struct Registry {
  std::mutex mutex;
  std::condition_variable closed;
  std::map<std::filesystem::path, Opening> openings;
};

Registry& registry() {
  static Registry shared;
  return shared;
}

bool is_locked_down(Access access) { return access == Access::agent || access == Access::inspect; }

/// Our own queries can run in any instance, and the one that is opened for them is as strict as a model's.
bool serves(Access open, Access wanted) {
  return open == wanted || wanted == Access::inspect || (is_locked_down(open) && is_locked_down(wanted));
}

}  // namespace

Result<std::shared_ptr<Instance>> Instance::open(const std::string& path, const OpenOptions& options) {
  TRY(check_file_access(path, {.forbidden = options.files.forbidden}));
  std::error_code missing;
  const std::filesystem::path key =
      path == ":memory:" ? std::filesystem::path(path) : std::filesystem::canonical(path, missing);
  if (missing) return fail(Errc::database_unreachable, "cannot open {}: {}", path, missing.message());
  TRY(load_library());

  Registry& all = registry();
  std::unique_lock lock(all.mutex);
  std::shared_ptr<Instance> shared;
  const auto is_available = [&] {
    const auto found = all.openings.find(key);
    if (found != all.openings.end() && serves(found->second.access, options.access))
      shared = found->second.instance.lock();
    return shared || found == all.openings.end();
  };
  if (!all.closed.wait_for(lock, std::chrono::seconds(kLockWaitSeconds), is_available)) {
    return fail(Errc::busy, "{} is open in another mode, by an editor tab or a run; try again once that has ended",
                path);
  }
  if (shared) return shared;

  auto instance = std::make_unique<Instance>();
  TRY(instance->start(path, options));
  shared = {instance.release(), [&all, key](Instance* last) {
              delete last;
              const std::scoped_lock closing(all.mutex);
              all.openings.erase(key);
              all.closed.notify_all();
            }};
  all.openings[key] = {shared, options.access};
  return shared;
}

Result<> Instance::start(const std::string& path, const OpenOptions& options) {
  Owned<duckdb_config, &Library::destroy_config> config;
  api().create_config(config.address());
  const auto set = [&](const char* name, const char* value) { api().set_config(config.get(), name, value); };
  // Fetching an extension would be traffic that nobody asked for.
  set("autoinstall_known_extensions", "false");
  if (options.access != Access::editor && path != ":memory:") set("access_mode", "READ_ONLY");
  if (is_locked_down(options.access)) {
    set("temp_directory", "");
    set("memory_limit", "2GB");
    set("autoload_known_extensions", "false");
  }
  char* message = nullptr;
  if (api().open_ext(path.c_str(), database_.address(), config.get(), &message) != DuckDBSuccess) {
    const std::unique_ptr<char, void (*)(void*)> owned(message, api().free);
    return fail(Errc::database_unreachable, "cannot open {}: {}", path, message);
  }
  if (is_locked_down(options.access)) return confine({});
  return options.files.folders ? confine(*options.files.folders) : Result<>();
}

Result<> Instance::confine(const std::vector<std::filesystem::path>& folders) const {
  const std::string allowed = literal_list({folders.begin(), folders.end()}, {.engine = Engine::duckdb});
  const std::string settings = (folders.empty() ? "" : fmt::format("SET allowed_directories = [{}]; ", allowed)) +
                               "SET enable_external_access = false; SET lock_configuration = true";
  Owned<duckdb_connection, &Library::disconnect> connection;
  Owned<duckdb_result, &Library::destroy_result> result;
  if (api().connect(handle(), connection.address()) == DuckDBSuccess &&
      api().query(connection.get(), settings.c_str(), result.address()) == DuckDBSuccess) {
    return {};
  }
  return fail(Errc::database_unreachable, "DuckDB would not turn its access to files off");
}

}  // namespace querent::engines::duckdb
