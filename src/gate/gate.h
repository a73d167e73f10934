#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/capabilities.h"
#include "base/readings.h"
#include "catalog/catalog.h"
#include "gate/link.h"
#include "gate/target.h"
#include "sql/classify.h"
#include "store/store.h"

namespace querent::gate {

std::span<const Capabilities> capabilities();
const Capabilities& capabilities(Engine engine);

struct RowLimits;

/// Takes one statement off the budget, unless its statements or its time are spent.
Result<> spend_statement(Budget& budget);

/// One statement of a person's.
struct EditorStatement {
  std::string_view text;
  const sql::Classification& classification;
  /// The person has agreed to writes.
  bool confirmed = false;
  /// The rows of each result that are passed on. Absent for an export.
  std::optional<uint64_t> row_limit;
  std::optional<Milliseconds> timeout;
  /// Requested when the person has gone away, which cancels anything but a write.
  std::stop_token abandoned;
  /// It succeeds even if its rows cannot be delivered.
  bool outlives_reader = false;
  /// The person sends nothing after it on this connection.
  bool is_last = false;
  /// Its rows become INSERT statements, so text may stay in its own character set.
  bool is_for_replay = false;
  /// The server must count all its rows, so it is not stopped once enough have come.
  bool is_counted = false;
};

/// The one way to a database. Each operation passes policy, then audit, then budget, and only then the driver.
/// Any thread may call it.
class Gate {
 public:
  Gate(Target target, store::Store& store);
  ~Gate();

  const Target& target() const { return target_; }

  /// db.schema.read
  Result<catalog::Contents> read_schema(const Caller& caller, const SchemaRequest& request = {});

  /// db.operate.*
  Result<Reading> take_reading(const Caller& caller, ReadingKind kind);

  /// A connection for a person's statements: a pooled one, or db.connect.
  Result<Link> open(const Caller& caller);

  /// The policy of `run` alone, so that a script can be refused before any of it runs. A refusal is audited.
  Result<> permit(const Caller& caller, const Link& link, const EditorStatement& statement);

  /// db.query.run, or db.query.export without a row limit.
  Result<> run(const Caller& caller, Link& link, const EditorStatement& statement, RowSink& sink);

  /// db.query.rollback. Like all stopping, it does not depend on its audit record.
  Result<> roll_back(const Caller& caller, Link& link);

  /// False where AUTO is refused whatever the server would say.
  bool may_have_profile() const { return target_.agent || capabilities(target_.address.engine).auto_refusal.empty(); }

  /// Fails with `engine_unsupported` unless a model's statements can run under a read-only profile. On plain MySQL
  /// it says so without connecting.
  Result<> require_profile(const Caller& caller);

  /// db.query.read: one statement of a model's, under the profile. `classification` is only a first filter.
  Result<RowSet> read_query(const Caller& caller, std::string_view text, const sql::Classification& classification,
                            Budget& budget);

  /// The SQL that makes an account fit for a model. Empty where the engine needs none.
  std::string agent_account_sql() const;

  /// Closes the connections that have lain idle for a while.
  void close_idle();

 private:
  /// Writes the audit record, and gives `verdict` back unless that fails.
  Result<> admit(const Caller& caller, std::string_view descriptor, Result<> verdict = {},
                 std::string_view statement = {});
  Result<Link> link_for(const Caller& caller, engines::Access access);
  Result<> inspect(const Caller& caller, std::string_view descriptor,
                   const std::function<Result<>(engines::Driver&)>& work);
  Result<Link> agent_link(const Caller& caller);
  static Result<> execute(Link& link, const engines::Statement& statement, const std::stop_token& cancel,
                          const std::stop_token& abandoned, const RowLimits& limits, RowSink& sink,
                          bool outlives_reader = false);

  Target target_;
  store::Store& store_;
  std::shared_ptr<Pool> pool_;
};

}  // namespace querent::gate
