#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "base/result.h"
#include "base/time.h"
#include "gate/link.h"
#include "system/address.h"
#include "system/tunnel.h"

namespace querent::gate {

/// One database's idle connections, and the tunnel that they go through.
class Pool {
 public:
  ~Pool();

  /// Null where there is none that is still alive.
  std::unique_ptr<engines::Driver> take(engines::Access access);
  void put(engines::Access access, std::unique_ptr<engines::Driver> driver);
  void close_idle();

  /// 0 where the address asks for no tunnel.
  Result<int> tunnel_port(const system::Address& address, const std::stop_token& stop);

 private:
  struct Idle {
    engines::Access access;
    Clock::time_point since;
    std::unique_ptr<engines::Driver> driver;
  };

  std::mutex tunnel_mutex_;
  std::optional<system::Tunnel> tunnel_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<Idle> idle_;
};

}  // namespace querent::gate
