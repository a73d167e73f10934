#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/app.h"
#include "app/assistant/service.h"

namespace querent::http {

struct ServerOptions {
  std::string address = "127.0.0.1";
  int port = 7432;
  std::string certificate_file;
  std::string key_file;
  /// A proxy in front ends TLS.
  bool behind_tls_proxy = false;
  /// The names that clients reach it by, besides its address and loopback's.
  std::vector<std::string> host_names;
};

/// Serves until `stop`. `on_ready` is given the base URL and the server's own token.
Result<> serve(app::App& app, app::Assistant& assistant, const ServerOptions& options, const std::stop_token& stop,
               const std::function<void(const std::string& url, const std::string& token)>& on_ready);

}  // namespace querent::http
