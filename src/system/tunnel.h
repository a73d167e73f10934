#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "system/process.h"

namespace querent::system {

/// A loopback port that the system's `ssh` forwards, so that the person's own keys, agent and jump hosts apply.
class Tunnel {
 public:
  /// `via` is `[user@]host[:port]`. `far_end` is `host:port` or a socket's path, as seen from there.
  static Result<Tunnel> open(const std::string& via, const std::string& far_end, const std::stop_token& stop);

  uint16_t port() const { return port_; }
  bool is_open() const { return ssh_.running(); }

 private:
  Tunnel(Child ssh, uint16_t port) : ssh_(std::move(ssh)), port_(port) {}

  Child ssh_;
  uint16_t port_;
};

}  // namespace querent::system
