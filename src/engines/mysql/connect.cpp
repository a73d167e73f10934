#include "engines/mysql/connect.h"

#include <errmsg.h>
#include <fcntl.h>

#include <algorithm>

namespace querent::engines::mysql {
namespace {

using system::Address;
using system::TlsMode;

constexpr int kAccessDenied = 1045;
constexpr int kSecureTransportRequired = 3159;
constexpr size_t kFingerprintDigits = 40;
constexpr std::string_view kWaysOn =
    "Add ssl-ca=FILE to the URL to trust the server's authority, ssl-fingerprint=SHA1 to pin its certificate, or a "
    "weaker ssl-mode: verify-ca (any host name), required (no verification) or disabled (no encryption).";

std::string place(const Address& address) {
  if (!address.option("socket").empty()) return address.option("socket");
  return address.host.empty() ? "its default socket"
                              : fmt::format("{}:{}", address.host, address.port != 0 ? address.port : MARIADB_PORT);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

Result<> set_tls(MYSQL* handle, const Address& address, TlsMode mode) {
  std::string fingerprint = address.option("ssl-fingerprint");
  std::erase(fingerprint, ':');
  if (!fingerprint.empty() && (fingerprint.size() != kFingerprintDigits || mode == TlsMode::disabled)) {
    return fail(Errc::usage,
                "ssl-fingerprint takes the certificate's SHA-1 (openssl x509 -fingerprint -sha1), and needs TLS");
  }
  if (mode == TlsMode::disabled) return {};
  if (mode == TlsMode::verify_ca && address.option("ssl-ca").empty()) {
    return fail(Errc::usage, "ssl-mode=verify-ca needs ssl-ca=FILE");
  }
  const my_bool yes = 1;
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
  // Given an authority, the connector checks the chain by itself; this option adds the host name.
  if (mode == TlsMode::verify_identity) mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
  if (!fingerprint.empty()) mysql_options(handle, MARIADB_OPT_TLS_PEER_FP, fingerprint.c_str());
  mysql_options(handle, MYSQL_OPT_SSL_CA, or_null(address.option("ssl-ca")));
  mysql_options(handle, MYSQL_OPT_SSL_CERT, or_null(address.option("ssl-cert")));
  mysql_options(handle, MYSQL_OPT_SSL_KEY, or_null(address.option("ssl-key")));
  return {};
}

void set_transport(MYSQL* handle, bool by_socket, unsigned patience_seconds) {
  const unsigned protocol = by_socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  const unsigned connect_seconds = patience_seconds != 0 ? patience_seconds : kConnectSeconds;
  const unsigned off = 0;
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
  mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &patience_seconds);
  mysql_options(handle, MYSQL_OPT_WRITE_TIMEOUT, &patience_seconds);
  // It would let the server read any of our files.
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options4(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "querent");
}

Result<Handle> log_in(const Address& address, TlsMode mode, int tunnel_port, unsigned patience_seconds) {
  [[maybe_unused]] static const int started = mysql_library_init(0, nullptr, nullptr);
  Handle handle(mysql_init(nullptr), mysql_close);
  const bool by_socket = tunnel_port == 0 && (address.host.empty() || !address.option("socket").empty());
  set_transport(handle.get(), by_socket, patience_seconds);
  TRY(set_tls(handle.get(), address, mode));
  // The other plugins send the password as it is, so they are only for a server that has proved who it is.
  const bool is_trusted = by_socket || mode == TlsMode::verify_identity || !address.option("ssl-fingerprint").empty();
  mysql_optionsv(handle.get(), MARIADB_OPT_RESTRICTED_AUTH,
                 is_trusted
                     ? "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,mysql_clear_password"
                     : "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519");

  const char* host = by_socket ? nullptr : tunnel_port != 0 ? "127.0.0.1" : address.host.c_str();
  // An empty password, unlike none, keeps the connector from reading MYSQL_PWD.
  const std::string password = address.password.value_or("");
  if (mysql_real_connect(handle.get(), host, address.user.c_str(), password.c_str(), or_null(address.database),
                         tunnel_port != 0    ? tunnel_port
                         : address.port != 0 ? address.port
                                             : MARIADB_PORT,
                         by_socket ? or_null(address.option("socket")) : nullptr, CLIENT_MULTI_RESULTS) == nullptr) {
    const int code = static_cast<int>(mysql_errno(handle.get()));
    std::string message = fmt::format("cannot connect to MySQL at {}: {}", place(address), mysql_error(handle.get()));
    if (code == CR_SSL_CONNECTION_ERROR) message += fmt::format(". {}", kWaysOn);
    return fail(Error{Errc::database_unreachable, std::move(message), code});
  }
  // Unless it verifies the host, the connector carries on in the clear with a server that has no TLS.
  if (mode >= TlsMode::required && mysql_get_ssl_cipher(handle.get()) == nullptr) {
    return fail(Errc::database_unreachable,
                "MySQL at {} offers no TLS. Turn TLS on there, or add ssl-mode=disabled to the URL.", place(address));
  }
  fcntl(mysql_get_socket(handle.get()), F_SETFD, FD_CLOEXEC);
  return handle;
}

}  // namespace

Result<Handle> connect(const Address& address, int tunnel_port, unsigned patience_seconds) {
  const auto with = [&](TlsMode mode) { return log_in(address, mode, tunnel_port, patience_seconds); };
  if (const auto mode = address.tls_mode()) return with(*mode);
  if (!address.option("ssl-fingerprint").empty()) return with(TlsMode::required);
  const bool is_local = address.host.empty() || !address.option("socket").empty() || system::is_loopback(address.host);
  if (!is_local) return with(TlsMode::verify_identity);
  if (!address.option("ssl-ca").empty()) return with(TlsMode::verify_ca);

  // Nothing leaves the machine, so TLS is used only where the server or the account insists.
  auto plain = with(TlsMode::disabled);
  const int code = plain ? 0 : plain.error().engine_code;
  if (code != kAccessDenied && code != kSecureTransportRequired) return plain;
  return with(TlsMode::preferred);
}

}  // namespace querent::engines::mysql
