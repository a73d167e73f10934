#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace querent::store {

class SqliteFile;

struct SavedConnection {
  std::string name;
  /// URLs are kept without their passwords.
  std::string url;
  std::string agent_url;
  std::string password_command;
  bool read_only = false;
  bool allow_writes = false;
  /// Made through the API, so it may use nothing of the account that Querent runs as.
  bool from_api = false;
  /// New with each save, so that a changed password is noticed too.
  int64_t revision = 0;

  bool operator==(const SavedConnection&) const = default;
};

struct AuditEvent {
  std::string_view actor;
  std::string_view connection;
  std::string_view descriptor;
  /// Empty for an operation that was allowed.
  std::string_view refusal;
  std::string_view statement;
  std::string_view run_id;
};

/// An empty field matches everything. Pages run from the newest record back.
struct Filter {
  std::string actor;
  std::string connection;
  /// Audit only. A descriptor matches by its beginning.
  std::string descriptor;
  std::string decision;
  /// Part of the statement.
  std::string text;
  std::optional<int64_t> before_id;
  int64_t limit = 100;
  /// Runs only. One from before URLs were recorded matches any.
  std::string connection_url;
};

struct HistoryEntry {
  std::string_view actor;
  std::string_view connection;
  std::string_view sql;
  /// "ok" or an error code.
  std::string_view outcome;
  std::string_view message;
  int64_t rows = 0;
  Milliseconds elapsed{};
};

struct NewRun {
  std::string_view id;
  std::string_view actor;
  std::string_view connection;
  std::string_view mode;
  std::string_view workflow;
  std::string_view objective;
  std::string_view connection_url;
};

/// Days to keep; 0 keeps for ever. Runs go with the history.
struct Retention {
  int64_t audit_days = 0;
  int64_t history_days = 0;
};

/// What Querent keeps. Any thread may call it, and several processes may share the folder.
class Store {
 public:
  static Result<std::unique_ptr<Store>> open(const std::filesystem::path& folder);
  static std::filesystem::path file_in(const std::filesystem::path& folder) { return folder / "querent.db"; }
  ~Store();

  Result<> save_connection(const SavedConnection& connection);
  Result<std::vector<SavedConnection>> connections();
  Result<SavedConnection> connection(std::string_view name);
  Result<> remove_connection(std::string_view name);

  Result<> add_token(std::string_view name, std::string_view digest);
  Result<std::optional<std::string>> token_name(std::string_view digest);
  Result<json::array> tokens();
  Result<> remove_token(std::string_view name);

  /// Once this returns, the record survives the death of the process.
  Result<> add_audit(const AuditEvent& event);
  Result<json::array> audit(const Filter& filter);

  Result<> add_history(const HistoryEntry& entry);
  Result<json::array> history(const Filter& filter);

  Result<> save_query(std::string_view name, std::string_view sql, std::string_view connection);
  Result<json::array> saved_queries();
  Result<> remove_query(std::string_view name);

  /// The run is "running" until `finish_run`, or "interrupted" if its process dies first.
  Result<> add_run(const NewRun& run);
  /// Numbers the event, from 1, and gives it its `time`.
  Result<> add_run_event(std::string_view run_id, const json::object& event);
  Result<> finish_run(std::string_view run_id, std::string_view status, const json::value& answer);
  /// `{runId, time, actor, connectionId, connectionUrl?, mode, workflow, objective, status, answer?}`
  Result<json::object> run(std::string_view run_id);
  /// As `run`, without answers; by actor and connection.
  Result<json::array> runs(const Filter& filter);
  /// The events after that number, each with its number as `id`.
  Result<json::array> run_events(std::string_view run_id, int64_t after);

  Result<> prune(const Retention& retention);

 private:
  class Presence;
  Store(std::unique_ptr<SqliteFile> file, std::unique_ptr<Presence> presence);
  Result<bool> settle_owner(json::object& run);

  std::unique_ptr<SqliteFile> file_;
  std::unique_ptr<Presence> presence_;
};

}  // namespace querent::store
