#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <thread>

#include "base/text.h"
#include "engines/postgres/connect.h"
#include "engines/postgres/postgres.h"
#include "engines/postgres/results.h"
#include "engines/queries.h"
#include "sql/lexer.h"
#include "sql/words.h"
#include "system/files.h"

namespace querent::engines::postgres {
namespace {

constexpr Milliseconds kCancelPatience{3000};
/// A role's own settings could round floats, or print dates that another server reads as other dates.
constexpr std::string_view kExactValues = "SET extra_float_digits = 3; SET datestyle = ISO";

/// Whether others queue behind the statement while it waits for its lock. CONCURRENTLY holds nobody up, and leaves an
/// invalid index behind if it gives up.
bool stalls_others(const Statement& statement, const Server& server) {
  const sql::Classification& kind = statement.classification;
  if (!kind.changes_schema && !sql::among(kind.verb, "truncate reindex cluster refresh vacuum")) return false;
  bool stalls = kind.verb != "VACUUM";
  sql::Lexer lexer(statement.text, sql::Dialect(server));
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.is("concurrently")) return false;
    stalls |= token.is("full");
  }
  return stalls;
}

class PostgresDriver final : public Driver {
 public:
  PostgresDriver(Handle handle, Access access)
      : handle_(std::move(handle)),
        socket_(fcntl(PQsocket(handle_.get()), F_DUPFD_CLOEXEC, 0)),
        cancel_(PQgetCancel(handle_.get()), PQfreeCancel),
        access_(access) {
    const auto keep = [](void* kept, const char* notice) {
      auto& notices = *static_cast<std::vector<std::string>*>(kept);
      if (notices.size() < kMostNotices) notices.emplace_back(trim(notice));
    };
    PQsetNoticeProcessor(handle_.get(), keep, &notices_);
  }

  Result<> start() override {
    follow_changes();
    std::string settings(kExactValues);
    if (access_ != Access::editor) settings += "; SET default_transaction_read_only = on";
    // Compiling a catalog query takes far longer than running it.
    if (access_ == Access::inspect) settings += "; SET jit = off";
    return run_batch(settings);
  }

  const Server& server() const override { return server_; }
  std::string current_database() const override { return PQdb(handle_.get()); }
  bool in_transaction() const override {
    const auto status = PQtransactionStatus(handle_.get());
    // libpq forgets it with the connection, just when its owner has to be told.
    if (status == PQTRANS_UNKNOWN) return was_in_transaction_;
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  }
  bool alive() const override {
    // A notification may arrive at any time, so only reading tells it from a goodbye.
    for (int reads = 0; reads < 2 && has_hung_up(socket_.get()); ++reads) PQconsumeInput(handle_.get());
    return PQstatus(handle_.get()) == CONNECTION_OK;
  }

  Result<> execute(const Statement& statement, RowSink& sink) override {
    notices_.clear();
    if (access_ == Access::agent) return execute_under_profile(statement, sink);
    TRY(set_limits(statement));
    const bool has_failed = PQtransactionStatus(handle_.get()) == PQTRANS_INERROR;
    Result<> outcome = query(statement.text, sink);
    // A rollback also undoes our settings.
    if (limits_set_in_transaction_ && (!outcome || statement.classification.effect == sql::Effect::session)) {
      limits_ = "unknown";
      limits_set_in_transaction_ = in_transaction();
    }
    follow_changes();
    const std::string& verb = statement.classification.verb;
    const bool resets_all = sql::among(verb, "reset discard") && lower(statement.text).find("all") != std::string::npos;
    if (outcome && resets_all) TRY(run_batch(std::string(kExactValues)));
    if (outcome && has_failed && (verb == "COMMIT" || verb == "END")) {
      return fail(Errc::rejected, "the transaction had failed, so it was rolled back and not committed");
    }
    return outcome;
  }

  std::vector<std::string> take_notices() override { return std::exchange(notices_, {}); }

  Result<> query(std::string_view sql, RowSink& sink) override {
    return run_statement(handle_.get(), std::string(sql), sink);
  }

  Result<> interrupt() override {
    // PQcancel waits without limit for the server to hang up, so it gets a thread that can be left behind.
    std::packaged_task<Result<>()> send([cancel = cancel_]() -> Result<> {
      std::array<char, 256> message{};
      if (PQcancel(cancel.get(), message.data(), message.size()) == 1) return {};
      return fail(Errc::database_unreachable, "{}", trim(message.data()));
    });
    auto sent = send.get_future();
    std::thread(std::move(send)).detach();
    if (sent.wait_for(kCancelPatience) == std::future_status::ready) return sent.get();
    // The request may still arrive, and must then find no later statement.
    sever();
    return fail(Errc::database_unreachable, "the server did not answer the request to cancel");
  }

  bool sever() override { return shutdown(socket_.get(), SHUT_RDWR) == 0; }

 private:
  void follow_changes() {
    was_in_transaction_ = in_transaction();
    const char* conforming = PQparameterStatus(handle_.get(), "standard_conforming_strings");
    server_.standard_conforming_strings = conforming != nullptr && std::string_view(conforming) == "on";
  }

  /// Several statements of our own in one round trip.
  Result<> run_batch(const std::string& sql) {
    const std::unique_ptr<PGresult, decltype(&PQclear)> reply(PQexec(handle_.get(), sql.c_str()), PQclear);
    if (PQresultStatus(reply.get()) == PGRES_COMMAND_OK || PQresultStatus(reply.get()) == PGRES_TUPLES_OK) return {};
    return fail(alive() ? Errc::rejected : Errc::database_unreachable, "{}", trim(PQerrorMessage(handle_.get())));
  }

  static std::string limits_for(std::optional<Milliseconds> timeout, bool is_ddl) {
    return fmt::format("SET statement_timeout = {}; SET lock_timeout = {}",
                       timeout ? std::to_string(timeout->count()) : "DEFAULT",
                       is_ddl ? std::to_string(kLockWaitSeconds * 1000) : "DEFAULT");
  }

  Result<> set_limits(const Statement& statement) {
    const sql::Classification& kind = statement.classification;
    // Once a person sets a timeout of their own, it is theirs; our deadline still stands behind it.
    if (kind.verb == "SET" && lower(statement.text).find("_timeout") != std::string::npos) limits_are_ours_ = false;
    if (kind.verb == "RESET" || kind.verb == "DISCARD") limits_ = "unknown";
    std::string wanted = limits_for(statement.timeout, stalls_others(statement, server_));
    if (!limits_are_ours_ || wanted == limits_ || kind.verb == "RESET" || kind.verb == "DISCARD" ||
        PQtransactionStatus(handle_.get()) == PQTRANS_INERROR) {
      return {};
    }
    TRY(run_batch(wanted));
    limits_ = std::move(wanted);
    limits_set_in_transaction_ = in_transaction();
    return {};
  }

  Result<> execute_under_profile(const Statement& statement, RowSink& sink) {
    // After its first query, a transaction can no longer be made writable.
    Result<> outcome =
        run_batch(fmt::format("BEGIN READ ONLY; {}; {}; SELECT 1", kExactValues, limits_for(statement.timeout, false)));
    if (outcome) outcome = query(statement.text, sink);
    if (!run_batch("ROLLBACK") || !run_batch("DISCARD ALL")) sever();
    return outcome;
  }

  std::vector<std::string> notices_;
  Handle handle_;
  /// Our own copy: libpq closes its socket on an error, and the number could then be another's.
  system::Descriptor socket_;
  std::shared_ptr<PGcancel> cancel_;
  Access access_;
  Server server_{.engine = Engine::postgres, .version = PQserverVersion(handle_.get()), .sql_mode = ""};
  std::string limits_ = limits_for(std::nullopt, false);
  bool was_in_transaction_ = false;
  bool limits_are_ours_ = true;
  bool limits_set_in_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options) {
  return std::make_unique<PostgresDriver>(TRY(connect(address, options)), options.access);
}

}  // namespace querent::engines::postgres
