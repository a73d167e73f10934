#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "app/script_run.h"
#include "app/sessions.h"

namespace querent::app {

/// Runs what a person asks for, on the right connection, where it can be cancelled, and into the history.
class Editor {
 public:
  explicit Editor(Home& home) : home_(home) {}

  RunOutcome run(const Caller& caller, const DatabasePtr& database, const EditorRequest& request, RowSink& sink);

  /// Waits for the run to end: "cancelled", "not-running", or "unconfirmed" if the server did not say that it stopped.
  std::string_view cancel(const std::string& connection, const std::string& query_id);

  Sessions& sessions() { return sessions_; }

 private:
  using QueryKey = std::pair<std::string, std::string>;
  struct Running {
    std::stop_source stop;
    std::shared_future<std::optional<Error>> ended;
  };

  Result<> run_cancellable(const Caller& caller, const DatabasePtr& database, const EditorRequest& request,
                           RowSink& sink, RunOutcome& outcome);
  Result<> run_in_session(const Caller& caller, const DatabasePtr& database, const EditorRequest& request,
                          RowSink& sink, RunOutcome& outcome);
  void remember(const Caller& caller, const Database& database, std::string_view sql, uint64_t rows,
                RunOutcome& outcome);

  Home& home_;
  Sessions sessions_;
  std::mutex mutex_;
  std::map<QueryKey, Running> running_;
};

}  // namespace querent::app
