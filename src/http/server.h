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

struct Ready {
  std::string url;
  /// Makes a link that signs one browser in to the studio.
  std::function<std::string()> new_link;
};

/// Serves until `stop`.
Result<> serve(app::App& app, app::Assistant& assistant, const ServerOptions& options, const std::stop_token& stop,
               const std::function<void(const Ready&)>& on_ready);

}  // namespace querent::http
