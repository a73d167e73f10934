#include "store/migrations.h"

#include <array>

namespace querent::store {
namespace {

// Format N is what the first N of these make. A released one is never edited.
constexpr std::array kMigrations{R"(
  CREATE TABLE connections (
    revision INTEGER NOT NULL, name TEXT PRIMARY KEY, url TEXT NOT NULL, agent_url TEXT NOT NULL,
    password_command TEXT NOT NULL, read_only INTEGER NOT NULL, allow_writes INTEGER NOT NULL, from_api INTEGER NOT NULL);
  CREATE TABLE tokens (name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, time TEXT NOT NULL);
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, connection TEXT NOT NULL,
    descriptor TEXT NOT NULL, decision TEXT NOT NULL, reason TEXT, statement TEXT, run_id TEXT);
  CREATE TABLE history (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, connection TEXT NOT NULL, sql TEXT NOT NULL,
    outcome TEXT NOT NULL, message TEXT, row_count INTEGER NOT NULL, milliseconds INTEGER NOT NULL);
  CREATE TABLE saved_queries (name TEXT PRIMARY KEY, sql TEXT NOT NULL, connection TEXT NOT NULL, time TEXT NOT NULL);
  CREATE TABLE runs (
    id TEXT NOT NULL UNIQUE, time TEXT NOT NULL, actor TEXT NOT NULL, connection TEXT NOT NULL, mode TEXT NOT NULL,
    workflow TEXT NOT NULL, objective TEXT NOT NULL, status TEXT NOT NULL, answer TEXT, owner INTEGER NOT NULL);
  CREATE TABLE run_events (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, number INTEGER NOT NULL, event TEXT NOT NULL,
    PRIMARY KEY (run_id, number)) WITHOUT ROWID;
)",
                                 R"(
  ALTER TABLE runs ADD COLUMN connection_url TEXT;
)"};

Result<size_t> format_of(SqliteFile& file) {
  const auto format = member(TRY(file.query("PRAGMA user_version")).at(0), "user_version").to_number<size_t>();
  if (format > kMigrations.size()) {
    return fail(Errc::storage, "the store has format {}, from a later Querent; this one reads up to format {}", format,
                kMigrations.size());
  }
  return format;
}

}  // namespace

Result<> migrate(SqliteFile& file) {
  if (TRY(format_of(file)) == kMigrations.size()) return {};
  TRY(file.execute("BEGIN IMMEDIATE"));
  for (size_t next = TRY(format_of(file)); next < kMigrations.size(); ++next) {
    TRY(file.execute_script(fmt::format("{}; PRAGMA user_version = {}", kMigrations.at(next), next + 1)));
  }
  return file.execute("COMMIT");
}

}  // namespace querent::store
