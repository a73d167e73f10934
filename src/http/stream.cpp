#include "http/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace querent::http {
namespace {

/// A client that takes no byte for this long is given up on, and the database's connection with it.
constexpr Milliseconds kWritePatience{30000};
constexpr Milliseconds kAbandonedPatience{2000};
constexpr size_t kLargestTlsWrite = size_t{1} << 20;

}  // namespace

Result<TlsContext> load_certificate(const std::string& certificate_file, const std::string& key_file) {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) == 1 &&
      SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(context.get()) == 1) {
    return context;
  }
  return fail(Errc::usage, "cannot use the certificate {} with the key {}: {}", certificate_file, key_file,
              ERR_error_string(ERR_get_error(), nullptr));
}

Stream::Stream(int socket, const TlsContext& tls, std::stop_token abandoned)
    : socket_(socket), abandoned_(std::move(abandoned)), tls_(tls ? SSL_new(tls.get()) : nullptr, SSL_free) {
  if (!tls_) return;
  SSL_set_fd(tls_.get(), socket);
  SSL_set_accept_state(tls_.get());
}

size_t Stream::read(std::span<char> buffer, Clock::time_point deadline) {
  for (;;) {
    const ssize_t count = tls_ ? SSL_read(tls_.get(), buffer.data(), static_cast<int>(buffer.size()))
                               : recv(socket_, buffer.data(), buffer.size(), 0);
    if (count > 0) return count;
    if (!wait(count, POLLIN, deadline)) return 0;
  }
}

bool Stream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(std::min(bytes.size(), kLargestTlsWrite)))
             : send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (!wait(count, POLLOUT, Clock::now() + kWritePatience)) {
      return false;
    }
  }
  return true;
}

bool Stream::wait(ssize_t result, short plain_event, Clock::time_point deadline) const {
  pollfd watched{.fd = socket_, .events = plain_event};
  if (tls_) {
    const int need = SSL_get_error(tls_.get(), static_cast<int>(result));
    if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE) return false;
    watched.events = need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
  } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
    return false;
  }
  for (Milliseconds left; (left = -since(deadline)).count() > 0;) {
    if (poll(&watched, 1, static_cast<int>(std::min(left, kAbandonedPatience).count())) != 0) return true;
    if (abandoned_.stop_requested()) break;
  }
  return false;
}

}  // namespace querent::http
