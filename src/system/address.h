#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/server.h"

namespace querent::system {

enum class TlsMode { disabled, preferred, required, verify_ca, verify_identity };

/// Where a database is, and as whom to log in.
struct Address {
  Engine engine = Engine::mysql;
  std::string host;
  /// 0 for the engine's own.
  int port = 0;
  std::string user;
  std::optional<std::string> password;
  /// The database's name, or the absolute path of its file.
  std::string database;
  /// The URL's options in our spelling: `socket`, `ssl-mode`, `ssl-ca`, `ssl-cert`, `ssl-key`, `ssl-fingerprint`,
  /// `ssh`, `databases`, and those of libpq.
  std::map<std::string, std::string, std::less<>> options;

  /// An error never repeats any part of the URL that could be a password.
  static Result<Address> parse(std::string_view url);

  /// Checks the option, and takes other clients' spellings of it.
  Result<> set_option(std::string_view name, std::string_view value);
  /// Empty where it is not set.
  const std::string& option(std::string_view name) const;
  /// Absent where the person chose none.
  std::optional<TlsMode> tls_mode() const;

  bool is_file() const { return engine == Engine::sqlite || engine == Engine::duckdb; }

  /// Without the password.
  std::string url() const;
  /// Everything that decides who receives the password, and how well it is protected on the way.
  std::string destination() const;
};

/// Whether `text` is meant as a URL, rather than as the name of a saved connection.
bool looks_like_url(std::string_view text);

bool is_loopback(std::string_view host);

}  // namespace querent::system
