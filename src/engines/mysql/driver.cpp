#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>

#include "base/text.h"
#include "engines/mysql/connect.h"
#include "engines/mysql/mysql.h"
#include "engines/mysql/results.h"
#include "engines/queries.h"
#include "sql/rewrite.h"
#include "sql/words.h"
#include "system/files.h"

namespace querent::engines::mysql {
namespace {

constexpr unsigned kKillPatienceSeconds = 3;
/// An agent account is proven on connecting, and its grants and views may change while the connection is kept busy.
constexpr Milliseconds kProofLife{60000};

Server identify(std::string_view version, std::string_view comment) {
  const auto mentions = [&](std::string_view product) {
    return version.find(product) != std::string_view::npos || comment.find(product) != std::string_view::npos;
  };
  Server server{.version = version_number(version)};
  if (mentions("Percona")) server.flavor = Flavor::percona;
  if (mentions("MariaDB")) server.flavor = Flavor::mariadb;
  if (mentions("TiDB")) server.flavor = Flavor::tidb;
  if (mentions("Vitess")) server.flavor = Flavor::vitess;
  return server;
}

class MysqlDriver final : public Driver {
 public:
  MysqlDriver(Handle handle, system::Address address, OpenOptions options)
      : handle_(std::move(handle)),
        socket_(fcntl(mysql_get_socket(handle_.get()), F_DUPFD_CLOEXEC, 0)),
        address_(std::move(address)),
        options_(std::move(options)) {}

  Result<> start() override {
    TRY(each_row(*this, "SELECT VERSION(), @@version_comment, CONNECTION_ID(), @@lower_case_table_names, @@sql_mode",
                 [&](Row row) {
                   server_ = identify(row[0], row[1]);
                   thread_id_ = row[2];
                   server_.lower_case_table_names = static_cast<int>(row.integer(3).value_or(0));
                   server_.sql_mode = row[4];
                 }));
    started_ = true;
    return apply_settings();
  }

  const Server& server() const override { return server_; }
  std::string current_database() const override { return database_; }
  bool in_transaction() const override { return (handle_->server_status & SERVER_STATUS_IN_TRANS) != 0; }
  bool alive() const override {
    const bool is_due = options_.access == Access::agent && since(opened_) > kProofLife;
    pollfd closed{.fd = socket_.get(), .events = POLLRDHUP};
    return !lost_ && !is_due && !(owes_reply_ ? poll(&closed, 1, 0) > 0 : has_hung_up(socket_.get()));
  }

  Result<> execute(const Statement& statement, RowSink& sink) override {
    notices_.clear();
    early_warnings_.clear();
    Result<> outcome = run_limited(statement, sink);
    if (!outcome && outcome.error().code == Errc::database_unreachable) lost_ = true;
    if (lost_) return outcome;
    if (options_.access == Access::agent) {
      // The next statement will most likely want the same, which then costs no round trip.
      options_.usual_timeout = statement.timeout.value_or(options_.usual_timeout);
      reset();
    } else if (outcome) {
      note_warnings(statement);
      TRY(follow_changes(statement));
    } else if (in_transaction()) {
      // An error carries no status, and a deadlock has ended the transaction. Unlike a query, this keeps the warnings.
      mysql_ping(handle_.get());
    }
    restore_utf8();
    return outcome;
  }

  std::vector<std::string> take_notices() override { return std::exchange(notices_, {}); }

  Result<> query(std::string_view sql, RowSink& sink) override {
    TRY(query_as_text(sql, sink));
    return {};
  }

  Result<> interrupt() override {
    if (!started_) return fail(Errc::database_unreachable, "the server has not named the connection yet");
    system::Address address = address_;
    address.database.clear();
    const Handle other = TRY(connect(address, options_.tunnel_port, kKillPatienceSeconds));
    if (mysql_query(other.get(), ("KILL QUERY " + thread_id_).c_str()) != 0) return last_error(other.get());
    return {};
  }

  bool sever() override { return shutdown(socket_.get(), SHUT_RDWR) == 0; }

  void absorb_interrupt() override { std::ignore = run(*this, "DO SLEEP(0)"); }

 private:
  Result<> read_owed_reply() {
    if (!std::exchange(owes_reply_, false) || mysql_read_query_result(handle_.get()) == 0) return {};
    lost_ = true;
    return last_error(handle_.get());
  }

  Result<Floats> query_as_text(std::string_view sql, RowSink& sink) {
    TRY(read_owed_reply());
    Result<Floats> outcome = mysql_real_query(handle_.get(), sql.data(), sql.size()) == 0
                                 ? read_results(handle_.get(), sink)
                                 : last_error(handle_.get());
    if (!outcome && outcome.error().code == Errc::database_unreachable) lost_ = true;
    return outcome;
  }

  /// The reply to the settings is read before the next statement is sent, so that this one's result need not wait.
  void reset() {
    const std::string set = "SET " + join(usual_settings(), ", ");
    lost_ = mysql_reset_connection(handle_.get()) != 0 || mysql_send_query(handle_.get(), set.data(), set.size()) != 0;
    owes_reply_ = !lost_;
  }

  /// Also notes them as being in force.
  std::vector<std::string> usual_settings() {
    database_ = address_.database;
    limit_ = options_.access == Access::inspect ? Milliseconds(0) : options_.usual_timeout;
    // A DBA's sql_select_limit must not cut our results silently.
    std::vector<std::string> settings{"NAMES utf8mb4", "autocommit = 1", "sql_select_limit = 18446744073709551615",
                                      fmt::format("lock_wait_timeout = {}", kLockWaitSeconds)};
    if (has_limit_variable() && limit_.count() != 0)
      settings.push_back(fmt::format("max_execution_time = {}", limit_.count()));
    if (options_.access == Access::agent || options_.access == Access::read_only_editor) {
      const bool has_new_name = server_.version >= (server_.flavor == Flavor::mariadb ? 110100 : 50720);
      settings.emplace_back(has_new_name ? "SESSION transaction_read_only = 1" : "SESSION tx_read_only = 1");
    }
    return settings;
  }

  Result<> apply_settings() {
    const std::vector<std::string> settings = usual_settings();
    if (const Result<> all = run(*this, "SET " + join(settings, ", ")); !all) {
      TRY(unless_unsupported(all));
      // One that the server lacks must not cost the others.
      for (const std::string& setting : settings) TRY(unless_unsupported(run(*this, "SET " + setting)));
    }
    return {};
  }

  /// TiDB and Vitess lack some settings. The gate's deadline and refusals stand in for them, and AUTO is refused there.
  Result<> unless_unsupported(Result<> outcome) const {
    const bool is_relative = server_.flavor == Flavor::tidb || server_.flavor == Flavor::vitess;
    return !outcome && is_relative && outcome.error().code == Errc::rejected ? Result<>() : std::move(outcome);
  }

  bool has_limit_variable() const { return server_.flavor != Flavor::mariadb && server_.version >= 50708; }

  // Any statement of ours between two of the person's would spoil SHOW WARNINGS and ROW_COUNT(), so the limit rides
  // on the statement on MariaDB, and is set only when it changes on MySQL.
  Result<> run_limited(const Statement& statement, RowSink& sink) {
    const bool is_select = statement.classification.verb == "SELECT";
    const auto send = [&](std::string_view sql) { return send_exactly(statement, sql, sink); };
    if (server_.flavor == Flavor::mariadb && is_select && statement.timeout) {
      return send(fmt::format("SET STATEMENT max_statement_time = {:.3f} FOR {}", in_seconds(*statement.timeout),
                              statement.text));
    }
    const Milliseconds wanted = statement.timeout.value_or(Milliseconds(0));
    if (has_limit_variable() && wanted != limit_ && (is_select || statement.timeout)) {
      TRY(unless_unsupported(run(*this, fmt::format("SET max_execution_time = {}", wanted.count()))));
      limit_ = wanted;
    }
    return send(statement.text);
  }

  Result<> send_exactly(const Statement& statement, std::string_view sql, RowSink& sink) {
    const bool is_worth_asking = may_read_stored_values(statement);
    // Preparing creates the variables that a query sets, which on MariaDB changes its rows.
    const bool may_prepare = is_worth_asking && !sql::has_keyword(statement.text, server_, ":= into");
    TRY(read_owed_reply());
    if (statement.is_for_replay && (is_worth_asking || sql::among(statement.classification.verb, "call execute"))) {
      if (!may_prepare || looks_back(statement) || !TRY(keep_fragile_text(sql))) {
        notices_.emplace_back(
            "the result's character sets could not be learnt beforehand, so its text came as UTF-8, "
            "which alters some characters of sets such as cp932");
      }
    }
    if (may_prepare) {
      if (const Prepared prepared = TRY(prepare(handle_.get(), sql)); prepared && returns_floats(prepared.get())) {
        // Running it clears the warnings that parsing it gave.
        const bool has_warned = mysql_stmt_warning_count(prepared.get()) > 0 && options_.access != Access::agent;
        if (!has_warned || !looks_back(statement)) {
          if (has_warned) early_warnings_ = read_warnings();
          return read_prepared(handle_.get(), prepared.get(), sink);
        }
      }
    }
    if (TRY(query_as_text(sql, sink)) == Floats::rounded) {
      notices_.emplace_back("the server rounded this result's FLOAT values to six digits; CAST(x AS DOUBLE) has all");
    }
    return {};
  }

  /// Whether it asks about the statement before it, so that none of ours may come between.
  bool looks_back(const Statement& statement) const {
    return sql::has_call(statement.text, server_, "row_count") || sql::has_call(statement.text, server_, "found_rows");
  }

  /// Asking what a query returns costs a round trip, which one such as SELECT 1 is spared.
  bool may_read_stored_values(const Statement& statement) const {
    const sql::Classification& kind = statement.classification;
    return sql::among(kind.verb, "select table values") &&
           (!kind.foreign_calls.empty() || sql::has_keyword(statement.text, server_, "from table float float4 real"));
  }

  /// Gives whether the query's text is now sure to arrive unaltered.
  Result<bool> keep_fragile_text(std::string_view sql) {
    if (server_.flavor == Flavor::tidb || server_.flavor == Flavor::vitess) return true;
    is_unconverted_ = true;
    TRY(run(*this, "SET character_set_results = NULL"));
    const Prepared prepared = TRY(prepare(handle_.get(), sql));
    const std::optional<bool> is_fragile = prepared ? returns_fragile_text(prepared.get()) : std::nullopt;
    if (!is_fragile.value_or(false)) restore_utf8();
    return is_fragile.has_value();
  }

  void restore_utf8() {
    if (std::exchange(is_unconverted_, false) && !run(*this, "SET character_set_results = utf8mb4")) lost_ = true;
  }

  std::vector<std::string> read_warnings() {
    std::vector<std::string> warnings;
    std::ignore = each_row(*this, fmt::format("SHOW WARNINGS LIMIT {}", kMostNotices),
                           [&](Row row) { warnings.push_back(fmt::format("{} {}: {}", row[0], row[1], row[2])); });
    return warnings;
  }

  void note_warnings(const Statement& statement) {
    // These repeat an earlier statement's warnings, or always have a note.
    if (sql::among(statement.classification.verb, "show get explain describe desc")) return;
    const unsigned count = mysql_warning_count(handle_.get());
    // Asking would change what ROW_COUNT() gives next.
    const auto warnings = count > 0 && statement.is_last ? read_warnings() : std::vector<std::string>();
    for (const std::string& early : early_warnings_) {
      if (std::ranges::find(warnings, early) == warnings.end()) notices_.push_back(early);
    }
    notices_.insert(notices_.end(), warnings.begin(), warnings.end());
    if (count > 0 && warnings.empty())
      notices_.push_back(fmt::format("{} warning{}; see SHOW WARNINGS", count, count == 1 ? "" : "s"));
  }

  Result<> follow_changes(const Statement& statement) {
    const std::string& verb = statement.classification.verb;
    if (verb != "USE" && verb != "SET" && verb != "EXECUTE") return {};
    const std::string text = lower(statement.text);
    const auto mentions = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    // Whatever character set the person sends in, values must reach us whole.
    if (mentions("names") || mentions("char")) TRY(run(*this, "SET character_set_results = utf8mb4"));
    if (verb != "USE" && !mentions("sql_mode")) return {};
    return each_row(*this, "SELECT DATABASE(), @@sql_mode", [&](Row row) {
      database_ = row[0];
      server_.sql_mode = row[1];
    });
  }

  Handle handle_;
  /// Our own copy: the connector closes its socket on an error, and the number could then be another's.
  system::Descriptor socket_;
  system::Address address_;
  OpenOptions options_;
  Server server_;
  std::string thread_id_;
  std::string database_;
  std::vector<std::string> notices_;
  /// Those from preparing the statement.
  std::vector<std::string> early_warnings_;
  Milliseconds limit_{};
  Clock::time_point opened_ = Clock::now();
  std::atomic<bool> started_ = false;
  bool owes_reply_ = false;
  bool is_unconverted_ = false;
  bool lost_ = false;
};

}  // namespace

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options) {
  return std::make_unique<MysqlDriver>(TRY(connect(address, options.tunnel_port)), address, options);
}

}  // namespace querent::engines::mysql
