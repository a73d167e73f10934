#include "gate/pool.h"

#include <algorithm>

#include "engines/driver.h"

namespace querent::gate {
namespace {

/// For each kind of access, so that a crowd in the editor does not keep Operate out. MySQL allows 151 in all by
/// default.
constexpr size_t kMostLent = 64;
constexpr Milliseconds kLoanPatience{30000};
constexpr Milliseconds kLongestIdle{60000};

std::string far_end(const system::Address& address) {
  if (!address.option("socket").empty()) return address.option("socket");
  const int usual_port = address.engine == Engine::mysql ? 3306 : 5432;
  return fmt::format("[{}]:{}", address.host.empty() ? "127.0.0.1" : address.host,
                     address.port != 0 ? address.port : usual_port);
}

}  // namespace

Pool::~Pool() = default;

Result<std::unique_ptr<engines::Driver>> Pool::borrow(engines::Access access, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  Loans& loans = loans_[access];
  if (loans.count == kMostLent || !loans.waiting.empty()) {
    std::condition_variable_any called;
    const auto place = loans.waiting.insert(loans.waiting.end(), &called);
    const bool is_due = called.wait_for(lock, stop, kLoanPatience,
                                        [&] { return loans.count < kMostLent && place == loans.waiting.begin(); });
    loans.waiting.erase(place);
    loans.call_next();
    if (!is_due && stop.stop_requested()) return fail(Errc::cancelled, "cancelled while waiting for a connection");
    if (!is_due) return fail(Errc::busy, "all {} of our connections to this database are in use", kMostLent);
  }
  ++loans.count;
  for (;;) {
    const auto found = std::ranges::find(idle_, access, &Idle::access);
    if (found == idle_.end()) return nullptr;
    std::unique_ptr<engines::Driver> driver = std::move(found->driver);
    idle_.erase(found);
    if (driver->alive()) return driver;
  }
}

void Pool::give_back(engines::Access access, std::unique_ptr<engines::Driver> driver) {
  // An open DuckDB file is locked against every other program.
  if (driver && driver->server().engine == Engine::duckdb) driver.reset();
  const std::scoped_lock lock(mutex_);
  if (driver) idle_.push_front({access, Clock::now(), std::move(driver)});
  --loans_[access].count;
  loans_[access].call_next();
}

void Pool::close_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Idle& idle) { return since(idle.since) > kLongestIdle; });
}

Result<int> Pool::tunnel_port(const system::Address& address, const std::stop_token& stop) {
  if (address.option("ssh").empty()) return 0;
  const std::scoped_lock lock(tunnel_mutex_);
  const std::string& via = address.option("ssh");
  auto& tunnel = tunnels_[{via, far_end(address)}];
  if (!tunnel || !tunnel->is_open()) tunnel = TRY(system::Tunnel::open(via, far_end(address), stop));
  return tunnel->port();
}

}  // namespace querent::gate
