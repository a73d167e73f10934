#include "gate/pool.h"

#include <algorithm>

#include "engines/driver.h"

namespace querent::gate {
namespace {

constexpr size_t kMostIdle = 32;
constexpr Milliseconds kLongestIdle{60000};

std::string far_end(const system::Address& address) {
  if (!address.option("socket").empty()) return address.option("socket");
  const int usual_port = address.engine == Engine::mysql ? 3306 : 5432;
  return fmt::format("[{}]:{}", address.host.empty() ? "127.0.0.1" : address.host,
                     address.port != 0 ? address.port : usual_port);
}

}  // namespace

Pool::~Pool() = default;

std::unique_ptr<engines::Driver> Pool::take(engines::Access access) {
  const std::scoped_lock lock(mutex_);
  for (;;) {
    const auto found = std::ranges::find(idle_, access, &Idle::access);
    if (found == idle_.end()) return nullptr;
    std::unique_ptr<engines::Driver> driver = std::move(found->driver);
    idle_.erase(found);
    if (driver->alive()) return driver;
  }
}

void Pool::put(engines::Access access, std::unique_ptr<engines::Driver> driver) {
  // An open DuckDB file is locked against every other program.
  if (driver->server().engine == Engine::duckdb) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_front({access, Clock::now(), std::move(driver)});
  if (idle_.size() > kMostIdle) idle_.pop_back();
}

void Pool::close_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Idle& idle) { return since(idle.since) > kLongestIdle; });
}

Result<int> Pool::tunnel_port(const system::Address& address, const std::stop_token& stop) {
  if (address.option("ssh").empty()) return 0;
  const std::scoped_lock lock(tunnel_mutex_);
  if (!tunnel_ || !tunnel_->is_open())
    tunnel_ = TRY(system::Tunnel::open(address.option("ssh"), far_end(address), stop));
  return tunnel_->port();
}

}  // namespace querent::gate
