#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "app/schema_cache.h"
#include "check/check.h"
#include "gate/gate.h"

namespace querent::app {

using gate::Caller;

/// A connection in use. Any thread may call it. Nothing is opened until an operation needs it.
class Database {
 public:
  Database(gate::Target target, store::Store& store) : gate_(std::move(target), store), schema_(gate_) {}

  /// The saved name, or the URL without its password.
  const std::string& name() const { return gate_.target().name; }
  /// Without its password. A name can come to stand for another database, as each `serve --db` is "default".
  std::string url() const { return gate_.target().address.url(); }
  Engine engine() const { return gate_.target().address.engine; }

  gate::Gate& gate() { return gate_; }
  SchemaCache& schema() { return schema_; }

  enum class Unit { statement, script };

  /// Checks offline, against the warm schema and any other database that the text names. A name is reported
  /// unknown only by a schema whose read began at `asked` or later. `current` is what USE has chosen.
  Result<check::Report> check(const Caller& caller, std::string_view text, Clock::time_point asked,
                              Unit unit = Unit::statement, const std::string& current = "");

  /// One statement of a model's, under the engine's read-only profile. `rejected` and `timeout` invite a repair;
  /// `refused` and `budget_spent` do not.
  Result<RowSet> read_query(const Caller& caller, std::string_view text, gate::Budget& budget);

  /// The engine's plan for a model's query, likewise.
  Result<RowSet> read_plan(const Caller& caller, std::string_view text, gate::Budget& budget);

 private:
  Result<RowSet> read(const Caller& caller, std::string_view prefix, std::string_view text, gate::Budget& budget);

  gate::Gate gate_;
  SchemaCache schema_;
};

}  // namespace querent::app
