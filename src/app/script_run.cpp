#include "app/script_run.h"

#include <algorithm>
#include <cctype>

#include "check/effect.h"
#include "sql/rewrite.h"
#include "sql/script.h"

namespace querent::app {
namespace {

constexpr size_t kMostNotices = 100;

/// A file holds one table of rows.
class OneResult final : public RowSink {
 public:
  explicit OneResult(RowSink& sink) : sink_(sink) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    if (columns.empty()) return fail(Errc::usage, "the statement returns no result to export");
    if (std::exchange(begun_, true))
      return fail(Errc::usage, "an export takes one result, and the statement returns several");
    return sink_.begin(columns);
  }
  Result<> row(std::span<const Cell> cells) override { return sink_.row(cells); }
  Result<> end(const ResultSummary& summary) override { return sink_.end(summary); }

 private:
  RowSink& sink_;
  bool begun_ = false;
};

class ScriptRun {
 public:
  ScriptRun(const Caller& caller, Database& database, gate::Link& link, const EditorRequest& request,
            RunOutcome& outcome)
      : caller_(caller), database_(database), link_(link), request_(request), outcome_(outcome) {}

  Result<> run(uint64_t row_limit, RowSink& sink) {
    sql::Splitter splitter(request_.sql);
    auto statement = request_.cursor ? sql::statement_at(request_.sql, *request_.cursor, link_.server())
                                     : splitter.next(link_.server());
    if (!statement) return fail(Errc::usage, "there is no statement to run");
    const bool is_single = request_.cursor || !sql::Splitter(splitter).next(link_.server());
    if (!is_single) TRY(permit_all());
    for (; statement; statement = is_single ? std::nullopt : splitter.next(link_.server())) {
      outcome_.failed_line = statement->line;
      const Result<> result = run_one(statement->text, is_single ? nullptr : &splitter, row_limit, sink);
      pass_on_notices(is_single ? "" : fmt::format("line {}: ", statement->line));
      TRY(result);
      ++outcome_.statements_run;
    }
    outcome_.failed_line.reset();
    return {};
  }

 private:
  /// A script that needs a confirmation gets it before any of it has run.
  Result<> permit_all() {
    if (request_.is_export || request_.sort || request_.plan_only) {
      return fail(Errc::usage, "an export, a sort and a plan each take a single statement");
    }
    const gate::Target& target = database_.gate().target();
    if (!target.read_only && (request_.confirmed || target.allow_writes)) return {};
    sql::Splitter splitter(request_.sql);
    while (const auto statement = splitter.next(link_.server())) {
      outcome_.failed_line = statement->line;
      TRY(database_.gate().permit(caller_, link_, {statement->text, judge(statement->text), false, kRowCap}));
    }
    return {};
  }

  void pass_on_notices(const std::string& place) {
    for (const std::string& notice : link_.take_notices()) {
      if (outcome_.notices.size() < kMostNotices) outcome_.notices.push_back(place + notice);
      if (outcome_.notices.size() == kMostNotices) outcome_.notices.emplace_back("any further notices are left out");
    }
  }

  bool is_mysql() const { return database_.engine() == Engine::mysql; }

  bool asks_for_count(std::string_view text) const {
    return is_mysql() && sql::has_call(text, link_.server(), "found_rows");
  }

  /// Whether FOUND_ROWS() is called after this query and before the next.
  bool is_counted_later(std::string_view text, const sql::Splitter* rest) {
    if (rest == nullptr || !is_mysql() || !sql::sets_found_rows(text, link_.server())) return false;
    if (!mentions_count_) {
      const auto folded = [](unsigned char c) { return std::tolower(c); };
      mentions_count_ = !std::ranges::search(request_.sql, std::string_view("found_rows"), {}, folded).empty();
    }
    if (!*mentions_count_) return false;
    sql::Splitter ahead = *rest;
    while (const auto next = ahead.next(link_.server())) {
      if (asks_for_count(next->text)) return true;
      if (sql::sets_found_rows(next->text, link_.server())) break;
    }
    return false;
  }

  /// `rest` gives the statements after it, and is null where it is the only one.
  Result<> run_one(std::string_view text, const sql::Splitter* rest, uint64_t row_limit, RowSink& sink) {
    sql::Classification kind = judge(text);
    if (link_.is_count_short() && !kind.changes_schema && asks_for_count(text)) {
      return fail(Errc::rejected,
                  "the last query's result was cut, so FOUND_ROWS() would not count all its rows. Run the two "
                  "statements together, or use COUNT(*)");
    }
    std::optional<std::string> rewritten = TRY(sorted_or_explained(text, kind));
    if (rewritten) {
      text = *rewritten;
      kind = judge(text);
    }
    const bool is_read = kind.effect <= sql::Effect::locking_read;
    const uint64_t rows = request_.unlimited || kind.has_own_limit ? kRowCap : std::min(row_limit, kRowCap);
    // With SQL_CALC_FOUND_ROWS the server counts past a limit. Otherwise FOUND_ROWS() is the number that it sent.
    const bool counts_itself = is_read && is_mysql() && sql::has_keyword(text, link_.server(), "sql_calc_found_rows");
    const bool is_counted = counts_itself || (is_read && is_counted_later(text, rest));
    // One row more than is shown tells a cut result from one that just fits.
    const auto limited = kind.effect == sql::Effect::read && !request_.is_export && (counts_itself || !is_counted)
                             ? sql::with_limit(text, link_.server(), rows + 1)
                             : std::nullopt;
    std::optional<Milliseconds> timeout = request_.timeout;
    if (!timeout && is_read && !request_.is_export) timeout = database_.gate().target().read_timeout;

    // A script that has begun to write is seen through, whoever is listening.
    has_written_ |= kind.effect >= sql::Effect::write;
    const bool reader_may_leave = request_.abandoned.stop_possible() && !request_.is_export;
    const Result<> result = database_.gate().run(caller_, link_,
                                                 {.text = limited ? *limited : text,
                                                  .classification = kind,
                                                  .confirmed = request_.confirmed,
                                                  .row_limit = request_.is_export ? std::nullopt : std::optional(rows),
                                                  .timeout = timeout,
                                                  .abandoned = has_written_ ? std::stop_token() : request_.abandoned,
                                                  .outlives_reader = has_written_ && reader_may_leave,
                                                  .is_last = rest == nullptr && request_.session_id.empty(),
                                                  .is_for_replay = request_.is_for_replay,
                                                  .is_counted = is_counted},
                                                 sink);
    if (kind.changes_schema || kind.effect == sql::Effect::unknown || kind.verb == "COMMIT") {
      database_.schema().invalidate();
      functions_.reset();
    }
    return result;
  }

  Result<std::optional<std::string>> sorted_or_explained(std::string_view text, const sql::Classification& kind) const {
    if (!request_.sort && !request_.plan_only) return std::nullopt;
    if (request_.plan_only && kind.verb == "SELECT")
      return std::string(gate::capabilities(database_.engine()).explain_prefix).append(text);
    if (request_.plan_only) return fail(Errc::usage, "only a query has a plan to show");
    auto sorted = kind.effect == sql::Effect::read
                      ? sql::with_order(text, link_.server(), request_.sort->column, request_.sort->descending)
                      : std::nullopt;
    if (!sorted) return fail(Errc::usage, "the server cannot sort this statement's result; add an ORDER BY to it");
    return sorted;
  }

  sql::Classification judge(std::string_view text) {
    sql::Classification kind = sql::classify(text, link_.server());
    if (kind.foreign_calls.empty() || kind.effect >= sql::Effect::write) return kind;
    // MySQL does not show its loadable functions to every account, so no catalog can clear a call there.
    if (!is_mysql() && !functions_) {
      if (auto names = database_.gate().read_schema(caller_, {.names_only = true}))
        functions_.emplace(std::move(*names));
    }
    if (functions_) return check::effect_of(kind, *functions_);
    kind.effect = sql::Effect::unknown;
    kind.reason = fmt::format("it calls {}, which is not a built-in function and could do anything",
                              kind.foreign_calls.front().name);
    return kind;
  }

  const Caller& caller_;
  Database& database_;
  gate::Link& link_;
  const EditorRequest& request_;
  RunOutcome& outcome_;
  std::optional<catalog::Catalog> functions_;
  /// Spares most scripts the look ahead.
  std::optional<bool> mentions_count_;
  bool has_written_ = false;
};

}  // namespace

Result<> run_script(const Caller& caller, Database& database, gate::Link& link, const EditorRequest& request,
                    uint64_t row_limit, RowSink& sink, RunOutcome& outcome) {
  OneResult single(sink);
  return ScriptRun(caller, database, link, request, outcome).run(row_limit, request.is_export ? single : sink);
}

json::object to_json(const RunOutcome& outcome) {
  json::object object{{"statementsRun", outcome.statements_run},
                      {"notices", json_strings(outcome.notices)},
                      {"inTransaction", outcome.in_transaction},
                      {"milliseconds", outcome.elapsed.count()}};
  if (outcome.error) object["error"] = to_json(*outcome.error);
  if (outcome.failed_line) object["failedLine"] = *outcome.failed_line;
  return object;
}

}  // namespace querent::app
