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

 private:
  friend class Gate;
  Link(std::shared_ptr<Pool> pool, engines::Access access, std::unique_ptr<engines::Driver> driver);

  std::shared_ptr<Pool> pool_;
  engines::Access access_;
  std::unique_ptr<engines::Driver> driver_;
  bool has_state_ = false;
  bool lost_ = false;
  bool may_have_committed_ = false;
  bool was_interrupted_ = false;
};

}  // namespace querent::gate
