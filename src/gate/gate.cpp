#include "gate/gate.h"

#include <algorithm>

#include "base/text.h"
#include "engines/engines.h"
#include "gate/policy.h"
#include "gate/pool.h"
#include "gate/row_guard.h"
#include "sql/redact.h"
#include "sql/rewrite.h"

namespace querent::gate {
namespace {

using engines::Access;

constexpr size_t kLongestAuditedStatement = size_t{64} << 10;
constexpr Milliseconds kStartTimeout{engines::kConnectSeconds * 1000};

std::string_view descriptor_of(const EditorStatement& statement) {
  return statement.row_limit ? "db.query.run" : "db.query.export";
}

bool is_lost(const Result<>& outcome) { return !outcome && outcome.error().code == Errc::database_unreachable; }

/// Runs our own queries under a deadline. `what` names them in an error.
Result<> watched(engines::Driver& driver, Milliseconds timeout, const Caller& caller, std::string_view what,
                 const std::function<Result<>()>& work) {
  Watch watch(driver, timeout, caller.stop);
  Result<> outcome = work();
  switch (watch.finish()) {
    case Watch::Cause::none: return outcome;
    case Watch::Cause::deadline: return fail(Errc::timeout, "{} took longer than {:g} s", what, in_seconds(timeout));
    default: return fail(Errc::cancelled, "{} was cancelled", what);
  }
}

/// An engine's complaint quotes the statement, so a password in that would come back with it.
Error without_quotation(Error error) {
  const size_t quote =
      std::min({error.message.find(" near "), error.message.find("\nLINE "), error.message.find(": \"")});
  if (quote != std::string::npos) error.message.resize(quote);
  return error;
}

}  // namespace

std::span<const Capabilities> capabilities() { return engines::capabilities(); }
const Capabilities& capabilities(Engine engine) { return capabilities()[static_cast<size_t>(engine)]; }

Result<> spend_statement(Budget& budget) {
  if (budget.statements <= 0) return fail(Errc::budget_spent, "the budget of statements is spent");
  if (budget.database_time.count() <= 0) return fail(Errc::budget_spent, "the budget of time in the database is spent");
  --budget.statements;
  return {};
}

Gate::Gate(Target target, store::Store& store)
    : target_(std::move(target)), store_(store), pool_(std::make_shared<Pool>()) {}

Gate::~Gate() = default;

Result<catalog::Contents> Gate::read_schema(const Caller& caller, const SchemaRequest& request) {
  catalog::Contents contents;
  TRY(inspect(caller, "db.schema.read", [&](engines::Driver& driver) -> Result<> {
    contents = TRY(engines::api_of(target_.address.engine).read_schema(driver, target_.address, request));
    return {};
  }));
  return contents;
}

Result<Reading> Gate::take_reading(const Caller& caller, ReadingKind kind) {
  Reading reading{.kind = kind};
  TRY(inspect(caller, names(kind).descriptor, [&](engines::Driver& driver) -> Result<> {
    reading = TRY(engines::api_of(target_.address.engine).take_reading(driver, kind));
    return {};
  }));
  return reading;
}

Result<> Gate::inspect(const Caller& caller, std::string_view descriptor,
                       const std::function<Result<>(engines::Driver&)>& work) {
  TRY(admit(caller, descriptor));
  Link link = TRY(link_for(caller, Access::inspect));
  Result<> outcome =
      watched(*link.driver_, target_.inspect_timeout, caller, descriptor, [&] { return work(*link.driver_); });
  link.has_state_ = !outcome;
  return outcome;
}

Result<Link> Gate::open(const Caller& caller) {
  return link_for(caller, target_.read_only ? Access::read_only_editor : Access::editor);
}

Result<> Gate::permit(const Caller& caller, const Link& link, const EditorStatement& statement) {
  Result<> verdict = editor_policy(target_, statement.classification, statement.confirmed);
  if (verdict) return {};
  return admit(caller, descriptor_of(statement), std::move(verdict),
               sql::without_passwords(statement.text, link.server()));
}

Result<> Gate::run(const Caller& caller, Link& link, const EditorStatement& statement, RowSink& sink) {
  const sql::Classification& kind = statement.classification;
  const std::string audited = sql::without_passwords(statement.text, link.server());
  TRY(admit(caller, descriptor_of(statement), editor_policy(target_, kind, statement.confirmed), audited));
  if (kind.effect != sql::Effect::read) link.has_state_ = true;
  const engines::Statement sent{.text = statement.text,
                                .classification = kind,
                                .timeout = statement.timeout,
                                .is_for_replay = statement.is_for_replay,
                                .is_last = statement.is_last};
  const RowLimits limits{.rows = statement.row_limit, .is_counted = statement.is_counted};
  const Result<> outcome =
      execute(link, sent, caller.stop, statement.abandoned, limits, sink, statement.outlives_reader);
  return outcome || audited == statement.text ? outcome : fail(without_quotation(outcome.error()));
}

Result<> Gate::execute(Link& link, const engines::Statement& statement, const std::stop_token& cancel,
                       const std::stop_token& abandoned, const RowLimits& limits, RowSink& sink, bool outlives_reader) {
  if (cancel.stop_requested()) return fail(Errc::cancelled, "the statement was cancelled before it was sent");
  const sql::Classification& kind = statement.classification;
  const bool may_write = kind.effect >= sql::Effect::write;
  // Outside MySQL and SQLite, an interrupt fails the transaction around it.
  const bool spoils_transaction =
      link.in_transaction() && link.server().engine != Engine::mysql && link.server().engine != Engine::sqlite;
  Watch watch(*link.driver_, statement.timeout, cancel, may_write ? std::stop_token() : abandoned);
  const bool may_stop_short = kind.effect == sql::Effect::read && !limits.is_counted;
  RowGuard guard(sink, watch, limits, may_stop_short && !spoils_transaction);
  Result<> outcome = link.driver_->execute(statement, guard);
  const Watch::Cause cause = watch.finish();
  if (outcome) link.follow_locks(statement);
  if (guard.has_cut() || (link.is_count_short_ && sql::sets_found_rows(statement.text, link.server())))
    link.is_count_short_ = guard.has_cut() && may_stop_short;
  link.lost_ = is_lost(outcome) || watch.was_severed();
  // Both COMMIT and, on MySQL, the commit that DDL implies may have got through.
  link.may_have_committed_ = link.lost_ && (kind.verb == "COMMIT" || kind.verb == "END" ||
                                            (kind.changes_schema && link.server().engine == Engine::mysql));
  link.was_interrupted_ |= cause != Watch::Cause::none;

  const auto deliver = [&] {
    Result<> delivered = guard.close();
    if (outlives_reader) return Result<>();
    if (!delivered && may_write) delivered.error().message += ". The statement itself did run";
    return delivered;
  };
  if (cause == Watch::Cause::enough_rows) return deliver();
  // A write that succeeded has happened, however late the cancel. A query that is stopped in a SLEEP succeeds too.
  const bool beat_the_stop =
      outcome && kind.effect >= sql::Effect::session && kind.verb != "SELECT" && kind.verb != "DO";
  if (cause != Watch::Cause::none && !beat_the_stop) return fail(watch.error(outcome));
  if (is_lost(outcome) && (may_write || link.may_have_committed_)) {
    outcome.error().message += ". Whether the statement took effect is not known";
  }
  TRY(outcome);
  return deliver();
}

Result<> Gate::roll_back(const Caller& caller, Link& link) {
  constexpr std::string_view kRollback = "ROLLBACK";
  RowCollector unseen;
  Result<> outcome =
      execute(link, {kRollback, sql::classify(kRollback, link.server()), target_.read_timeout}, {}, {}, {}, unseen);
  std::ignore = admit(caller, "db.query.rollback", {}, kRollback);
  return outcome;
}

Result<> Gate::require_profile(const Caller& caller) {
  TRY(agent_link(caller));
  return {};
}

Result<RowSet> Gate::read_query(const Caller& caller, std::string_view text, const sql::Classification& classification,
                                Budget& budget) {
  Link link = TRY(agent_link(caller));
  TRY(admit(caller, "db.query.read", model_policy(classification), sql::without_passwords(text, link.server())));
  TRY(spend_statement(budget));

  const auto limited = sql::with_limit(text, link.server(), budget.statement_rows + 1);
  const Milliseconds timeout = std::min(budget.statement_time, budget.database_time);
  const auto start = Clock::now();
  RowCollector rows;
  const Result<> outcome = execute(link, {limited ? *limited : text, classification, timeout}, caller.stop, {},
                                   {budget.statement_rows, budget.statement_bytes}, rows);
  budget.database_time -= since(start);
  TRY(outcome);
  return rows.take();
}

std::string Gate::agent_account_sql() const {
  const auto write = engines::api_of(target_.address.engine).agent_account_sql;
  return write != nullptr ? write(target_.address) : "";
}

void Gate::close_idle() { pool_->close_idle(); }

Result<> Gate::admit(const Caller& caller, std::string_view descriptor, Result<> verdict, std::string_view statement) {
  const Result<> recorded = store_.add_audit({.actor = caller.actor,
                                              .connection = target_.name,
                                              .descriptor = descriptor,
                                              .refusal = verdict ? std::string_view() : verdict.error().message,
                                              .statement = shorten(statement, kLongestAuditedStatement),
                                              .run_id = caller.run_id});
  if (recorded || !verdict) return verdict;
  return fail(Errc::storage, "{} was not run, because its audit record could not be written: {}", descriptor,
              recorded.error().message);
}

Result<Link> Gate::agent_link(const Caller& caller) {
  const std::string_view refusal = capabilities(target_.address.engine).auto_refusal;
  if (!may_have_profile()) {
    return fail(admit(caller, "db.query.read", fail(Errc::engine_unsupported, "{}", refusal)).error());
  }
  auto link = link_for(caller, Access::agent);
  if (link || link.error().code != Errc::engine_unsupported) return link;
  const std::string cause = "AUTO mode is refused: " + link.error().message;
  std::ignore = admit(caller, "db.query.read", fail(Errc::engine_unsupported, "{}", cause));
  return fail(Errc::engine_unsupported,
              "{}. Use plan mode, or make a fit account and save it as the connection's agent account "
              "(querent connections add NAME URL --agent-url URL):\n\n{}",
              cause, agent_account_sql());
}

Result<Link> Gate::link_for(const Caller& caller, Access access) {
  Link link(pool_, access, TRY(pool_->borrow(access, caller.stop)));
  if (link.driver_) return link;
  TRY(admit(caller, "db.connect"));
  const engines::EngineApi& engine = engines::api_of(target_.address.engine);
  const system::Address& address = access == Access::agent && target_.agent ? *target_.agent : target_.address;
  auto driver = TRY(engine.open(address, {.access = access,
                                          .files = target_.files,
                                          .usual_timeout = target_.read_timeout,
                                          .tunnel_port = TRY(pool_->tunnel_port(address, caller.stop)),
                                          .ambient_credentials = target_.ambient_credentials}));
  const Result<> started = watched(*driver, kStartTimeout, caller, "db.connect", [&] { return driver->start(); });
  if (!started && started.error().code == Errc::cancelled) return fail(started.error());
  if (!started) return fail(Errc::database_unreachable, "cannot use {}: {}", address.url(), started.error().message);
  if (access == Access::agent && engine.prove_read_only != nullptr) {
    TRY(watched(*driver, target_.inspect_timeout, caller, "the proof that the account is read-only",
                [&] { return engine.prove_read_only(*driver); }));
  }
  link.driver_ = std::move(driver);
  return link;
}

}  // namespace querent::gate
