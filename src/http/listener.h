#pragma once

#include <string>

#include "http/conversation.h"
#include "system/files.h"

namespace querent::http {

/// Gives each client a thread, because drivers and models block, and so a slow one holds up no other.
class Listener {
 public:
  static Result<Listener> bind(const std::string& address, int port);

  int port() const { return port_; }

  /// Returns once `stop` is requested and every request has ended. `tls` may be null.
  void serve(const TlsContext& tls, const Handler& handler, const std::stop_token& stop);

 private:
  Listener(system::Descriptor socket, int port) : socket_(std::move(socket)), port_(port) {}

  system::Descriptor socket_;
  int port_;
};

}  // namespace querent::http
