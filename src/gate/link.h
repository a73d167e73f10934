#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/server.h"

namespace querent::engines {
class Driver;
enum class Access;
struct Statement;
}  // namespace querent::engines

namespace querent::gate {

class Pool;

/// A connection on loan. It goes back to the pool only if all that ran on it were plain reads, so nothing of one
/// borrower's can reach the next. Otherwise it is closed, which rolls back an open transaction.
class Link {
 public:
  Link(Link&&) noexcept;
  Link& operator=(Link&&) = delete;
  ~Link();

  const Server& server() const;
  std::string current_database() const;
  bool in_transaction() const;
  bool alive() const;
  /// The server's warnings and notices about the last statement.
  std::vector<std::string> take_notices();
  /// Whether more than plain reads has run on it.
  bool has_state() const { return has_state_; }
  /// Whether the last query's result was cut before the server had counted its rows.
  bool is_count_short() const { return is_count_short_; }
  /// Whether it holds locks that outlast a transaction, as MySQL's LOCK TABLES does.
  bool holds_table_locks() const { return locks_ != Locks::none; }

 private:
  friend class Gate;
  enum class Locks { none, tables, flushed };

  Link(std::shared_ptr<Pool> pool, engines::Access access, std::unique_ptr<engines::Driver> driver);
  /// Call it for each statement that succeeds: no status of the server's tells of these locks.
  void follow_locks(const engines::Statement& statement);

  std::shared_ptr<Pool> pool_;
  engines::Access access_;
  std::unique_ptr<engines::Driver> driver_;
  Locks locks_ = Locks::none;
  bool has_state_ = false;
  bool is_count_short_ = false;
  bool lost_ = false;
  bool may_have_committed_ = false;
  bool was_interrupted_ = false;
};

}  // namespace querent::gate
