#include <sqlite3.h>

#include <array>
#include <charconv>

#include "base/text.h"
#include "engines/queries.h"
#include "engines/sqlite/authorizer.h"
#include "engines/sqlite/sqlite.h"

namespace querent::engines::sqlite {
namespace {

using Handle = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Prepared = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
using Digits = std::array<char, 32>;

/// SQLite runs in our process, so a model must not be able to build a value that fills its memory.
constexpr int kLongestAgentValue = 64 << 20;

Cell read_cell(sqlite3_value* value, Digits& digits) {
  const auto bytes = [&](const void* data) {
    return std::string_view(static_cast<const char*>(data), sqlite3_value_bytes(value));
  };
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return {ValueKind::integer,
              {digits.data(), std::to_chars(digits.begin(), digits.end(), sqlite3_value_int64(value)).ptr}};
    case SQLITE_FLOAT: {
      // SQLite's own text has 15 digits, which loses the last two.
      char* end = std::to_chars(digits.begin(), digits.end(), sqlite3_value_double(value)).ptr;
      const bool looks_whole = std::string_view(digits.data(), end).find_first_of(".en") == std::string_view::npos;
      return {ValueKind::floating, {digits.data(), looks_whole ? std::copy_n(".0", 2, end) : end}};
    }
    case SQLITE_TEXT: return text_cell(bytes(sqlite3_value_text(value)));
    case SQLITE_BLOB: return {ValueKind::binary, bytes(sqlite3_value_blob(value))};
    default: return {};
  }
}

class SqliteDriver final : public Driver {
 public:
  SqliteDriver(Handle handle, const OpenOptions& options)
      : handle_(std::move(handle)), authorizer_{options.access, options.files} {}

  Result<> start() override {
    sqlite3_busy_timeout(handle_.get(), kLockWaitSeconds * 1000);
    sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    if (authorizer_.access == Access::agent) sqlite3_limit(handle_.get(), SQLITE_LIMIT_LENGTH, kLongestAgentValue);
    sqlite3_set_authorizer(handle_.get(), Authorizer::decide, &authorizer_);
    // Opening reads nothing, so only a query shows whether the file is a database.
    return run(*this, "SELECT count(*) FROM sqlite_master");
  }

  const Server& server() const override { return server_; }
  std::string current_database() const override { return "main"; }
  bool in_transaction() const override { return sqlite3_get_autocommit(handle_.get()) == 0; }
  bool alive() const override {
    int has_moved = 0;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved == 0;
  }

  Result<> execute(const Statement& statement, RowSink& sink) override {
    if (authorizer_.access != Access::editor) {
      const Access access = std::exchange(authorizer_.access, Access::inspect);
      const Result<> asserted = run(*this, "PRAGMA query_only = 1");
      authorizer_.access = access;
      TRY(asserted);
    }
    return query(statement.text, sink);
  }

  Result<> query(std::string_view sql, RowSink& sink) override {
    const Prepared statement = TRY(prepare(sql));
    if (!sql.empty() && TRY(prepare(sql))) return fail(Errc::rejected, "SQLite reads that as more than one statement");
    if (!statement) return {};
    if (authorizer_.access == Access::agent && sqlite3_stmt_readonly(statement.get()) == 0) {
      return fail(Errc::refused, "the read-only profile allows only reads");
    }
    return stream(statement.get(), sink);
  }

  Result<> interrupt() override {
    sqlite3_interrupt(handle_.get());
    return {};
  }

 private:
  /// Takes the first statement off `sql`.
  Result<Prepared> prepare(std::string_view& sql) {
    sqlite3_stmt* statement = nullptr;
    const char* rest = nullptr;
    authorizer_.refusal.clear();
    if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &statement, &rest) != SQLITE_OK) {
      return last_error();
    }
    sql.remove_prefix(rest - sql.data());
    return Prepared(statement, sqlite3_finalize);
  }

  Result<> stream(sqlite3_stmt* statement, RowSink& sink) {
    const int64_t changes_before = sqlite3_total_changes64(handle_.get());
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) return last_error();
    std::vector<ResultColumn> columns;
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const char* type = sqlite3_column_decltype(statement, i);
      columns.push_back({sqlite3_column_name(statement, i), type != nullptr ? type : ""});
    }
    TRY(sink.begin(columns));
    std::vector<Cell> cells(columns.size());
    std::vector<Digits> digits(columns.size());
    for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
      for (int i = 0; i < std::ssize(cells); ++i) cells[i] = read_cell(sqlite3_column_value(statement, i), digits[i]);
      TRY(sink.row(cells));
    }
    if (status != SQLITE_DONE) return last_error();
    // sqlite3_changes keeps the count of the last statement that changed rows.
    const bool changed = sqlite3_total_changes64(handle_.get()) != changes_before;
    if (!changed && !columns.empty()) return sink.end({});
    return sink.end({.affected_rows = changed ? sqlite3_changes64(handle_.get()) : 0});
  }

  tl::unexpected<Error> last_error() const {
    if (!authorizer_.refusal.empty()) return fail(Errc::refused, "{}", authorizer_.refusal);
    const int code = sqlite3_errcode(handle_.get());
    return fail(
        Error{code == SQLITE_INTERRUPT ? Errc::cancelled : Errc::rejected, sqlite3_errmsg(handle_.get()), code});
  }

  Handle handle_;
  Authorizer authorizer_;
  Server server_{.engine = Engine::sqlite, .version = version_number(sqlite3_libversion()), .sql_mode = ""};
};

}  // namespace

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options) {
  TRY(check_file_access(address.database, {.forbidden = options.files.forbidden}));
  sqlite3* opened = nullptr;
  const int mode = options.access == Access::editor ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  const int status = sqlite3_open_v2(address.database.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  Handle handle(opened, sqlite3_close_v2);
  if (status != SQLITE_OK) {
    return fail(Errc::database_unreachable, "cannot open {}: {}", address.database,
                std::generic_category().message(sqlite3_system_errno(opened)));
  }
  return std::make_unique<SqliteDriver>(std::move(handle), options);
}

}  // namespace querent::engines::sqlite
