#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "base/json.h"

struct sqlite3;
struct sqlite3_stmt;

namespace querent::store {

using Parameter = std::variant<std::nullptr_t, int64_t, std::string_view>;

/// The store's SQLite file, for any thread, and beside other processes.
class SqliteFile {
 public:
  static Result<std::unique_ptr<SqliteFile>> open(const std::filesystem::path& path);
  SqliteFile(const SqliteFile&) = delete;
  ~SqliteFile();

  /// The rows as objects without their NULLs. A column named "key:json" is parsed, and one named "key:bool" is a
  /// boolean. `sql` must be a literal: its address names its prepared statement.
  Result<json::array> query(const char* sql, std::initializer_list<Parameter> parameters = {});
  Result<> execute(const char* sql, std::initializer_list<Parameter> parameters = {});
  Result<> execute_script(const std::string& script);

 private:
  SqliteFile(sqlite3* handle, std::filesystem::path path) : handle_(handle), path_(std::move(path)) {}
  tl::unexpected<Error> last_error() const;

  sqlite3* handle_;
  std::filesystem::path path_;
  std::mutex mutex_;
  std::unordered_map<const char*, sqlite3_stmt*> prepared_;
};

}  // namespace querent::store
