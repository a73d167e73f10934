#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/server.h"

namespace querent::sql {

struct Dialect;
struct Tree;

/// What running a statement does, from the mildest up.
enum class Effect {
  read,
  locking_read,  ///< FOR UPDATE, GET_LOCK, LOCK TABLES
  session,       ///< only this connection's state: BEGIN, COMMIT, USE, SET of its own variables, INTO @a
  write,         ///< data, schema, accounts, server settings or files
  unknown,       ///< not understood
};

struct CalledFunction {
  std::string schema;
  std::string name;
};

struct Classification {
  Effect effect = Effect::unknown;
  /// Why it is not a read, for a person: "it deletes rows". Empty for a read.
  std::string reason;
  /// The leading keyword in upper case: "SELECT" (also after WITH or a parenthesis), "USE", "CREATE".
  std::string verb;
  /// It creates, alters or drops something, so a schema read before it is stale.
  bool changes_schema = false;
  /// It could make a read-only connection writable again, as SET TRANSACTION READ WRITE does.
  bool lifts_read_only = false;
  /// A query whose own outermost LIMIT or FETCH bounds it.
  bool has_own_limit = false;
  /// The calls that are not known to be built in. `effect` leaves them out: only a catalog can judge them.
  std::vector<CalledFunction> foreign_calls;
};

/// Classifies one statement without a schema, and fails closed: a second statement makes it `unknown`.
Classification classify(std::string_view statement, const Server& server);

/// The same, where the statement has been parsed already.
Classification classify(std::string_view statement, const Tree& tree, const Dialect& dialect);

}  // namespace querent::sql
