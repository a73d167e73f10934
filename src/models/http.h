#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "base/time.h"

namespace querent::models {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;
  /// JSON to post. Without it the request is a GET.
  std::string body;
  /// For the whole exchange. Zero allows any time in which data keeps coming.
  Milliseconds timeout{0};
  /// Only for downloads: libcurl keeps Authorization from another host, but no other header that holds a key.
  bool follow_redirects = false;
};

struct HttpResponse {
  long status = 0;
  /// Names in lower case.
  std::map<std::string, std::string> headers;
  /// The start of the body where the status is not 2xx.
  std::string error_body;
  /// False where the connection broke in the body, or the receiver ended it.
  bool complete = true;

  bool ok() const { return status / 100 == 2; }
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// Takes each piece of a 2xx body, and returns false to end the transfer.
using Receiver = std::function<bool(long status, std::string_view piece)>;

/// Fails with `model_unreachable`, `timeout` or `cancelled` where no whole answer of any status came.
Result<HttpResponse> send(const HttpRequest& request, const Receiver& receive, const std::stop_token& stop);

/// The JSON of a 2xx answer of at most 64 MiB. Any other status is `not_found`.
Result<json::value> fetch_json(const HttpRequest& request, const std::stop_token& stop);

/// "scheme://host:port", which holds no secret. Empty unless `url` is an HTTP or HTTPS one.
std::string origin_of(const std::string& url);
bool is_loopback(const std::string& url);

/// Returns false where the wait was stopped.
bool pause_for(Milliseconds duration, const std::stop_token& stop);

}  // namespace querent::models
