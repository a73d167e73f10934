#include "gate/link.h"

#include "base/text.h"
#include "engines/driver.h"
#include "gate/pool.h"

namespace querent::gate {

Link::Link(std::shared_ptr<Pool> pool, engines::Access access, std::unique_ptr<engines::Driver> driver)
    : pool_(std::move(pool)), access_(access), driver_(std::move(driver)) {}

Link::Link(Link&&) noexcept = default;

Link::~Link() {
  if (!pool_) return;
  if (driver_ && (has_state_ || lost_ || was_interrupted_ || driver_->in_transaction())) driver_.reset();
  pool_->give_back(access_, std::move(driver_));
}

const Server& Link::server() const { return driver_->server(); }
std::string Link::current_database() const { return driver_->current_database(); }
bool Link::in_transaction() const { return !may_have_committed_ && driver_->in_transaction(); }
bool Link::alive() const { return !lost_ && driver_->alive(); }
std::vector<std::string> Link::take_notices() { return driver_->take_notices(); }

void Link::follow_locks(const engines::Statement& statement) {
  if (server().engine != Engine::mysql) return;
  const std::string& verb = statement.classification.verb;
  if (verb == "LOCK" && locks_ == Locks::none) locks_ = Locks::tables;
  if (verb == "FLUSH") {
    const std::string text = lower(statement.text);
    if (text.find("lock") != std::string::npos || text.find("export") != std::string::npos) locks_ = Locks::flushed;
  }
  // Beginning a transaction frees what LOCK took, but not the global read lock.
  const bool begins = (verb == "BEGIN" || verb == "START") && driver_->in_transaction();
  if (verb == "UNLOCK" || (begins && locks_ == Locks::tables)) locks_ = Locks::none;
}

}  // namespace querent::gate
