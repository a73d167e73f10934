#include "store/sqlite_file.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <thread>

#include "base/text.h"
#include "base/time.h"

namespace querent::store {
namespace {

constexpr Milliseconds kLockPatience{10000};
constexpr Milliseconds kLockRetry{1};

// SQLite's own handler backs off to 100 ms, by which a command starves beside a busy server.
int wait_for_lock(void* /*context*/, int attempts) {
  std::this_thread::sleep_for(kLockRetry);
  return attempts < kLockPatience / kLockRetry ? 1 : 0;
}

void bind(sqlite3_stmt* statement, int index, const Parameter& parameter) {
  if (const auto* number = std::get_if<int64_t>(&parameter)) {
    sqlite3_bind_int64(statement, index, *number);
  } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
    sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  }
}

json::object current_row(sqlite3_stmt* statement) {
  json::object row;
  for (int i = 0; i < sqlite3_column_count(statement); ++i) {
    const int type = sqlite3_column_type(statement, i);
    if (type == SQLITE_NULL) continue;
    const std::string_view name = sqlite3_column_name(statement, i);
    json::value& value = row[name.substr(0, name.find(':'))];
    if (type == SQLITE_INTEGER) {
      const int64_t number = sqlite3_column_int64(statement, i);
      value = name.ends_with(":bool") ? json::value(number != 0) : json::value(number);
      continue;
    }
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
    const std::string_view text(bytes, sqlite3_column_bytes(statement, i));
    if (name.ends_with(":json")) {
      value = parse_json(text).value_or(nullptr);
    } else {
      value = is_utf8(text) ? json::value(text) : json::value(printable(text, true));
    }
  }
  return row;
}

}  // namespace

Result<std::unique_ptr<SqliteFile>> SqliteFile::open(const std::filesystem::path& path) {
  // Counting its memory takes a lock that all connections share, at each allocation. The store is the first to open.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // SQLite would create the file for anyone to read; its journal takes the file's mode.
  if (const int fd = ::open(path.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600); fd >= 0) close(fd);
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  std::unique_ptr<SqliteFile> file(new SqliteFile(handle, path));
  if (status != SQLITE_OK) return file->last_error();
  sqlite3_busy_handler(handle, wait_for_lock, nullptr);
  // A checkpoint at each exit would cost every command two disk flushes.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // Two first starts can meet here, and SQLite does not call the busy handler for a change of journal.
  for (int attempts = 0; sqlite3_exec(handle, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) != SQLITE_OK;) {
    if (sqlite3_errcode(handle) != SQLITE_BUSY || wait_for_lock(nullptr, attempts++) == 0) return file->last_error();
  }
  TRY(file->execute_script("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA wal_autocheckpoint = 500"));
  return file;
}

SqliteFile::~SqliteFile() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

Result<json::array> SqliteFile::query(const char* sql, std::initializer_list<Parameter> parameters) {
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt*& statement = prepared_[sql];
  if (statement == nullptr && sqlite3_prepare_v2(handle_, sql, -1, &statement, nullptr) != SQLITE_OK) {
    return last_error();
  }
  int index = 0;
  for (const Parameter& parameter : parameters) bind(statement, ++index, parameter);
  json::array rows;
  while (sqlite3_step(statement) == SQLITE_ROW) rows.push_back(current_row(statement));
  const int status = sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  if (status != SQLITE_OK) return last_error();
  return rows;
}

Result<> SqliteFile::execute(const char* sql, std::initializer_list<Parameter> parameters) {
  TRY(query(sql, parameters));
  return {};
}

Result<> SqliteFile::execute_script(const std::string& script) {
  const std::scoped_lock lock(mutex_);
  if (sqlite3_exec(handle_, script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
  return {};
}

tl::unexpected<Error> SqliteFile::last_error() const {
  return fail(Errc::storage, "the store {} failed: {}", path_.string(), sqlite3_errmsg(handle_));
}

}  // namespace querent::store
