#pragma once

#include <condition_variable>
#include <list>
#include <map>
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

/// One database's connections, and the tunnel that they go through.
class Pool {
 public:
  ~Pool();

  /// Waits its turn where too many are lent. Null is leave to open a new connection.
  Result<std::unique_ptr<engines::Driver>> borrow(engines::Access access, const std::stop_token& stop);
  /// Ends a loan. `driver` is null where it is not fit to be lent again.
  void give_back(engines::Access access, std::unique_ptr<engines::Driver> driver);
  void close_idle();

  /// 0 where the address asks for no tunnel.
  Result<int> tunnel_port(const system::Address& address, const std::stop_token& stop);

 private:
  struct Idle {
    engines::Access access;
    Clock::time_point since;
    std::unique_ptr<engines::Driver> driver;
  };

  struct Loans {
    size_t count = 0;
    std::list<std::condition_variable_any*> waiting;

    void call_next() const {
      if (!waiting.empty()) waiting.front()->notify_one();
    }
  };

  std::mutex tunnel_mutex_;
  /// By jump host and far end: the agent account may be on a replica.
  std::map<std::pair<std::string, std::string>, std::optional<system::Tunnel>> tunnels_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<Idle> idle_;
  std::map<engines::Access, Loans> loans_;
};

}  // namespace querent::gate
