#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "base/time.h"

struct ssl_st;
struct ssl_ctx_st;

namespace querent::http {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

Result<TlsContext> load_certificate(const std::string& certificate_file, const std::string& key_file);

/// A client's socket, with or without TLS, whose every wait has an end.
class Stream {
 public:
  /// The socket stays the caller's. `tls` may be null.
  /// Once it is `abandoned`, by the client or by a server that is ending, a stalled client is soon given up on.
  Stream(int socket, const TlsContext& tls, std::stop_token abandoned = {});

  /// 0 at the end of the stream, on an error, and after the deadline.
  size_t read(std::span<char> buffer, Clock::time_point deadline);
  bool write(std::string_view bytes);

 private:
  /// After a call that gave `result` and moved nothing, waits until it is worth repeating.
  bool wait(ssize_t result, short plain_event, Clock::time_point deadline) const;

  int socket_;
  std::stop_token abandoned_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
};

}  // namespace querent::http
