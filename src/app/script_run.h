#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/database.h"

namespace querent::app {

inline constexpr uint64_t kRowCap = 100000;

struct Sort {
  /// From 1.
  size_t column = 1;
  bool descending = false;
};

/// What a person asks the editor to run.
struct EditorRequest {
  std::string_view sql;
  /// Run only the statement at this byte.
  std::optional<size_t> cursor;
  /// The name by which it can be cancelled.
  std::string query_id;
  /// Runs that share one share a connection.
  std::string session_id;
  bool unlimited = false;
  bool confirmed = false;
  std::optional<Milliseconds> timeout;
  /// Have the server sort the whole result of a single query.
  std::optional<Sort> sort;
  /// A single statement's whole result, with no limit and no default timeout.
  bool is_export = false;
  /// The export is to INSERT statements.
  bool is_for_replay = false;
  /// Give a single query's plan, and do not run it.
  bool plan_only = false;
  /// Requested when the person has gone away. It cancels a read, but no write.
  std::stop_token abandoned;
};

struct RunOutcome {
  std::optional<Error> error;
  /// The statements that succeeded, which are the first so many.
  size_t statements_run = 0;
  /// Where the statement that failed, or was refused, starts.
  std::optional<size_t> failed_line;
  std::vector<std::string> notices;
  bool in_transaction = false;
  /// What the connection is in afterwards, which USE changes.
  std::string database;
  /// How the connection reads SQL afterwards, which SET changes.
  std::optional<Server> server;
  Milliseconds elapsed{};
};

/// `{error?, failedLine?, statementsRun, notices, inTransaction, milliseconds}`
json::object to_json(const RunOutcome& outcome);

/// Runs a script's statements in order on one connection, under the editor's rules, up to the first error.
Result<> run_script(const Caller& caller, Database& database, gate::Link& link, const EditorRequest& request,
                    uint64_t row_limit, RowSink& sink, RunOutcome& outcome);

}  // namespace querent::app
