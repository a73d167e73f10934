#include "app/editor.h"

#include "base/text.h"
#include "sql/quote.h"
#include "sql/redact.h"
#include "sql/script.h"

namespace querent::app {
namespace {

constexpr Milliseconds kCancelPatience{8000};
/// Enough to outlast the tending of an idle session.
constexpr Milliseconds kSessionPatience{200};
constexpr size_t kLongestRemembered = size_t{256} << 10;

class RowCounter final : public RowSink {
 public:
  explicit RowCounter(RowSink& sink) : sink_(sink) {}

  Result<> begin(std::span<const ResultColumn> columns) override { return sink_.begin(columns); }
  Result<> row(std::span<const Cell> cells) override {
    ++rows;
    return sink_.row(cells);
  }
  Result<> end(const ResultSummary& summary) override {
    rows += summary.affected_rows.value_or(0);
    return sink_.end(summary);
  }

  uint64_t rows = 0;

 private:
  RowSink& sink_;
};

Server server_of(const RunOutcome& outcome, const Database& database) {
  return outcome.server.value_or(Server{.engine = database.engine()});
}

/// Gives the session a living connection, back in the database that it was in.
Result<> connect(const Caller& caller, const DatabasePtr& database, Session& session) {
  if (session.database != database) {
    session.lose_link("the connection's settings were changed");
    session.current_database.clear();
    session.database = database;
  }
  if (session.link && !session.link->alive()) session.lose_link("the connection was lost and has been opened anew");
  // What was meant for the transaction or the locks must not run without them.
  if (const auto loss = std::exchange(session.untold_loss, std::nullopt)) {
    return fail(Errc::rejected, "{}, because {}. Nothing was run",
                loss->was_transaction ? "the open transaction was rolled back" : "the table locks were released",
                loss->cause);
  }
  if (session.link) return {};
  gate::Link link = TRY(database->gate().open(caller));
  const std::string wanted = std::exchange(session.current_database, "");
  if (!wanted.empty() && wanted != link.current_database()) {
    const std::string use = "USE " + sql::quote_name(wanted, link.server());
    RowCollector unseen;
    TRY(database->gate().run(caller, link, {use, sql::classify(use, link.server()), false, 0}, unseen));
  }
  session.link.emplace(std::move(link));
  return {};
}

}  // namespace

RunOutcome Editor::run(const Caller& caller, const DatabasePtr& database, const EditorRequest& request, RowSink& sink) {
  const auto start = Clock::now();
  RunOutcome outcome;
  RowCounter counter(sink);
  if (Result<> result = run_cancellable(caller, database, request, counter, outcome); !result)
    outcome.error = result.error();
  outcome.elapsed = since(start);
  const bool reached_database =
      outcome.statements_run > 0 || (outcome.failed_line && outcome.error->code != Errc::confirmation_required);
  if (reached_database && !request.plan_only) {
    const Server server = server_of(outcome, *database);
    const auto chosen = request.cursor ? sql::statement_at(request.sql, *request.cursor, server) : std::nullopt;
    remember(caller, *database, chosen ? chosen->text : request.sql, counter.rows, outcome);
  }
  return outcome;
}

Result<> Editor::run_cancellable(const Caller& caller, const DatabasePtr& database, const EditorRequest& request,
                                 RowSink& sink, RunOutcome& outcome) {
  if (request.query_id.empty()) return run_in_session(caller, database, request, sink, outcome);
  const QueryKey key{database->name(), request.query_id};
  std::promise<std::optional<Error>> ended;
  const Running running{.ended = ended.get_future()};
  if (const std::scoped_lock lock(mutex_); !running_.emplace(key, running).second) {
    return fail(Errc::busy, "a query with that queryId is running");
  }
  const std::stop_callback forward(caller.stop, [&] { running.stop.request_stop(); });
  Result<> result =
      run_in_session({caller.actor, caller.run_id, running.stop.get_token()}, database, request, sink, outcome);
  const std::scoped_lock lock(mutex_);
  running_.erase(key);
  ended.set_value(result ? std::nullopt : std::optional(result.error()));
  return result;
}

Result<> Editor::run_in_session(const Caller& caller, const DatabasePtr& database, const EditorRequest& request,
                                RowSink& sink, RunOutcome& outcome) {
  const bool is_kept = !request.session_id.empty();
  const auto session =
      is_kept ? TRY(sessions_.get(caller.actor, database->name(), request.session_id)) : std::make_shared<Session>();
  const std::unique_lock busy(session->busy, std::chrono::system_clock::now() + kSessionPatience);
  if (!busy) return fail(Errc::busy, "this session is still running a statement; wait for it or cancel it");
  Result<> result = connect(caller, database, *session);
  if (result) {
    gate::Link& link = *session->link;
    result = run_script(caller, *database, link, request, home_.settings.row_limit, sink, outcome);
    outcome.database = session->current_database = link.current_database();
    outcome.server = link.server();
    if (!result && !link.alive()) session->lose_link("the connection was lost");
  }
  session->last_used = Clock::now();
  const std::vector<std::string> untold = std::exchange(session->untold_notices, {});
  if (is_kept) outcome.notices.insert(outcome.notices.begin(), untold.begin(), untold.end());
  if (!session->link) return result;

  outcome.in_transaction = is_kept && session->link->in_transaction();
  if (!is_kept && session->link->in_transaction()) {
    std::ignore = database->gate().roll_back(caller, *session->link);
    outcome.notices.emplace_back("the transaction was not committed, so it has been rolled back");
  }
  // Holding a file would only keep others out of it.
  if (database->gate().target().address.is_file() && !session->link->has_state()) session->link.reset();
  return result;
}

void Editor::remember(const Caller& caller, const Database& database, std::string_view sql, uint64_t rows,
                      RunOutcome& outcome) {
  const Result<> saved = home_.store->add_history(
      {.actor = caller.actor,
       .connection = database.name(),
       .sql = sql::without_passwords(shorten(sql, kLongestRemembered), server_of(outcome, database)),
       .outcome = outcome.error ? name(outcome.error->code) : "ok",
       .message = outcome.error ? outcome.error->message : std::string_view(),
       .rows = static_cast<int64_t>(rows),
       .elapsed = outcome.elapsed});
  if (!saved) outcome.notices.push_back("this run is not in the history: " + saved.error().message);
}

std::string_view Editor::cancel(const std::string& connection, const std::string& query_id) {
  std::unique_lock lock(mutex_);
  const auto found = running_.find({connection, query_id});
  if (found == running_.end()) return "not-running";
  const Running running = found->second;
  lock.unlock();
  running.stop.request_stop();
  if (running.ended.wait_for(kCancelPatience) != std::future_status::ready) return "unconfirmed";
  const std::optional<Error>& error = running.ended.get();
  if (error && error->code == Errc::database_unreachable) return "unconfirmed";
  return error && error->code == Errc::cancelled ? "cancelled" : "not-running";
}

}  // namespace querent::app
