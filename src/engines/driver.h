#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "base/readings.h"
#include "base/rows.h"
#include "base/time.h"
#include "catalog/catalog.h"
#include "sql/classify.h"
#include "system/address.h"

namespace querent::engines {

inline constexpr int kConnectSeconds = 10;
/// How long DDL waits for a lock. While it waits, everyone else queues behind it.
inline constexpr int kLockWaitSeconds = 5;
inline constexpr size_t kMostNotices = 100;

enum class Access {
  editor,
  read_only_editor,
  /// Our own schema and Operate queries.
  inspect,
  /// A model's statements, under the engine's read-only profile.
  agent,
};

struct OpenOptions {
  Access access = Access::inspect;
  FileAccess files;
  /// The limit that most reads will ask for, so that it can be set once.
  Milliseconds usual_timeout{};
  /// The loopback port of a tunnel to the address, or 0.
  int tunnel_port = 0;
  /// Whether the driver may use the passwords and settings of the account that Querent runs as.
  bool ambient_credentials = true;
};

struct Statement {
  std::string_view text;
  const sql::Classification& classification;
  /// For the server to enforce, where it can.
  std::optional<Milliseconds> timeout;
  /// Its rows become INSERT statements, so text that UTF-8 would alter is wanted in its own character set, which its
  /// column's type then names.
  bool is_for_replay = false;
  /// The person sends nothing after it, so a question of ours about it disturbs nothing.
  bool is_last = false;
};

/// One open connection. One thread uses it at a time; only `interrupt` and `sever` may come from another.
/// An error is `rejected` where the engine answered, and `database_unreachable` where the connection is lost.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Learns about the server and makes our settings. It is apart from opening so that a deadline can end it.
  virtual Result<> start() = 0;

  virtual const Server& server() const = 0;
  /// What the last USE chose, or the one that it was opened on.
  virtual std::string current_database() const = 0;
  virtual bool in_transaction() const = 0;
  /// False once the other end is known to be gone. Costs no round trip.
  virtual bool alive() const { return true; }

  /// Runs a single statement. With Access::agent, it does so under the profile and leaves no state behind.
  virtual Result<> execute(const Statement& statement, RowSink& sink) = 0;
  /// The warnings and notices of the last `execute`.
  virtual std::vector<std::string> take_notices() { return {}; }
  /// Runs one of our own statements.
  virtual Result<> query(std::string_view sql, RowSink& sink) = 0;

  /// Asks the engine to stop what is running.
  virtual Result<> interrupt() = 0;
  /// Gives up on an engine that does not stop: the call in progress returns, and the connection is lost.
  /// False where that cannot be done.
  virtual bool sever() { return false; }
  /// Makes sure that an interrupt which came too late cannot hit the next statement.
  virtual void absorb_interrupt() {}
};

/// What each engine's folder provides.
struct EngineApi {
  Result<std::unique_ptr<Driver>> (*open)(const system::Address&, const OpenOptions&);
  Result<catalog::Contents> (*read_schema)(Driver&, const system::Address&, const SchemaRequest&);
  Result<Reading> (*take_reading)(Driver&, ReadingKind);
  /// Fails with `engine_unsupported` unless the account can hold the profile. Null where the profile needs no account.
  Result<> (*prove_read_only)(Driver&);
  /// The SQL that makes an account which passes that proof.
  std::string (*agent_account_sql)(const system::Address&);
};

}  // namespace querent::engines
