#include "system/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <filesystem>

#include "base/text.h"

namespace querent::system {
namespace {

namespace urls = boost::urls;
using Alias = std::pair<std::string_view, std::string_view>;

constexpr std::array<Alias, 11> kAliases{{{"mariadb", "mysql"},
                                          {"postgresql", "postgres"},
                                          {"sqlite3", "sqlite"},
                                          {"sslmode", "ssl-mode"},
                                          {"sslrootcert", "ssl-ca"},
                                          {"sslcert", "ssl-cert"},
                                          {"sslkey", "ssl-key"},
                                          {"unix-socket", "socket"},
                                          {"ssl-fp", "ssl-fingerprint"},
                                          {"verify-full", "verify-identity"},
                                          {"require", "required"}}};
constexpr std::array<std::string_view, 5> kTlsModes{"disabled", "preferred", "required", "verify-ca",
                                                    "verify-identity"};
constexpr std::array<std::string_view, 4> kPathOptions{"socket", "ssl-ca", "ssl-cert", "ssl-key"};
constexpr std::array<std::string_view, 2> kMysqlOptions{"ssl-fingerprint", "databases"};
constexpr std::array<std::string_view, 5> kPostgresOptions{"service", "options", "application-name", "passfile",
                                                           "target-session-attrs"};

bool has(const auto& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

std::string our_spelling(std::string_view word) {
  std::string spelled = lower(word);
  std::ranges::replace(spelled, '_', '-');
  const auto* alias = std::ranges::find(kAliases, spelled, &Alias::first);
  return alias == kAliases.end() ? spelled : std::string(alias->second);
}

Result<std::string> decode(std::string_view text, std::string_view part) {
  const auto encoded = urls::make_pct_string_view({text.data(), text.size()});
  if (!encoded) return fail(Errc::usage, "the URL's {} has a bare %; write it as %25", part);
  std::string decoded = encoded->decode();
  if (decoded.find('\0') != std::string::npos) return fail(Errc::usage, "the URL's {} has a NUL character", part);
  return decoded;
}

std::string encode(std::string_view text, const char* also_plain = "") {
  return urls::encode(urls::string_view(text.data(), text.size()),
                      urls::unreserved_chars + urls::grammar::lut_chars(also_plain));
}

/// Removes what precedes the first `separator` from `text`, together with it, and returns that.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

std::string absolute(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

/// The `@` that ends the login is the last one, leaving aside any in an option such as `ssh=me@jump`.
size_t end_of_login(std::string_view text) {
  for (size_t mark = text.find('?'); mark != std::string_view::npos; mark = text.find('?', mark + 1)) {
    const std::string_view before = text.substr(0, mark);
    const size_t at = before.rfind('@');
    const std::string_view host = before.substr(0, before.find('/'));
    const size_t colon = host.rfind(':');
    const bool no_login =
        colon == std::string_view::npos || host.ends_with(']') || parse_number<int>(host.substr(colon + 1));
    const bool options_follow = text.find('=', mark) < text.find('@', mark);
    if ((at != std::string_view::npos || no_login) && options_follow) return at;
  }
  return text.rfind('@');
}

Result<> parse_port(std::string_view text, Address& address) {
  const auto port = parse_number<uint16_t>(text);
  if (!port || *port == 0) return fail(Errc::usage, "the URL's port is not a number from 1 to 65535");
  address.port = *port;
  return {};
}

Result<> parse_host(std::string_view text, Address& address) {
  if (text.starts_with('[')) {
    address.host = take_until(text, ']').substr(1);
    take_until(text, ':');
  } else {
    address.host = TRY(decode(take_until(text, ':'), "host"));
  }
  return text.empty() ? Result<>() : parse_port(text, address);
}

Result<> parse_options(std::string_view text, Address& address) {
  while (!text.empty()) {
    std::string_view pair = take_until(text, '&');
    const std::string name = TRY(decode(take_until(pair, '='), "option"));
    std::string value = TRY(decode(pair, "option"));
    if (name == "password") {
      address.password = std::move(value);
    } else if (name == "port") {
      TRY(parse_port(value, address));
    } else if (name == "host" || name == "user") {
      (name == "host" ? address.host : address.user) = std::move(value);
    } else {
      TRY(address.set_option(name, value));
    }
  }
  return {};
}

}  // namespace

Result<Address> Address::parse(std::string_view url) {
  url = trim(url);
  const auto engine = engine_named(our_spelling(take_until(url, ':')));
  if (!engine) return fail(Errc::usage, "a database URL starts with mysql://, postgres://, sqlite: or duckdb:");
  Address address{.engine = *engine};
  const bool has_slashes = url.starts_with("//");
  if (has_slashes) url.remove_prefix(2);
  if (address.is_file()) {
    if (url.empty()) return fail(Errc::usage, "the URL names no file; write {}:PATH", name(*engine));
    address.database = url == ":memory:" ? std::string(url) : absolute(url);
    return address;
  }
  if (!has_slashes) return fail(Errc::usage, "write the URL as {}://user:password@host:port/database", name(*engine));

  if (const size_t at = end_of_login(url); at != std::string_view::npos) {
    std::string_view login = url.substr(0, at);
    url.remove_prefix(at + 1);
    const bool has_password = login.find(':') != std::string_view::npos;
    address.user = TRY(decode(take_until(login, ':'), "user"));
    if (has_password) address.password = TRY(decode(login, "password"));
  }
  std::string_view location = take_until(url, '?');
  TRY(parse_host(take_until(location, '/'), address));
  address.database = TRY(decode(location, "database"));
  TRY(parse_options(url, address));
  if (address.host.starts_with('/')) TRY(address.set_option("socket", std::exchange(address.host, "")));
  const auto is_stray = [](char c) { return !urls::unreserved_chars(c) && c != ':' && c != '%'; };
  if (std::ranges::any_of(address.host, is_stray))
    return fail(Errc::usage, "the URL's host is not a name or an address");
  return address;
}

Result<> Address::set_option(std::string_view name, std::string_view value) {
  const std::string key = our_spelling(name);
  std::string setting(value);
  if (key == "ssl-mode") {
    setting = our_spelling(value);
    if (setting == "disable") setting = "disabled";
    if (setting == "prefer" || setting == "allow") setting = "preferred";
    if (!has(kTlsModes, setting)) {
      return fail(Errc::usage, "ssl-mode is one of disabled, preferred, required, verify-ca and verify-identity");
    }
  } else if (has(kPathOptions, key)) {
    setting = absolute(value);
  } else if (key != "ssh" && !(engine == Engine::mysql ? has(kMysqlOptions, key) : has(kPostgresOptions, key))) {
    return fail(Errc::usage, "\"{}\" is not an option of a {} URL", shorten(name, 40), querent::name(engine));
  }
  options[key] = std::move(setting);
  return {};
}

const std::string& Address::option(std::string_view name) const {
  static const std::string unset;
  const auto found = options.find(name);
  return found == options.end() ? unset : found->second;
}

std::optional<TlsMode> Address::tls_mode() const {
  const auto* mode = std::ranges::find(kTlsModes, option("ssl-mode"));
  if (mode == kTlsModes.end()) return std::nullopt;
  return static_cast<TlsMode>(mode - kTlsModes.begin());
}

std::string Address::url() const {
  if (is_file()) return fmt::format("{}:{}", name(engine), database);
  std::string text = fmt::format("{}://", name(engine));
  if (!user.empty()) text += encode(user) + "@";
  text += host.find(':') == std::string::npos ? encode(host) : "[" + host + "]";
  if (port != 0) text += fmt::format(":{}", port);
  text += "/" + encode(database);
  char separator = '?';
  for (const auto& [key, value] : options) {
    text += fmt::format("{}{}={}", std::exchange(separator, '&'), key, encode(value, "/:,"));
  }
  return text;
}

std::string Address::destination() const {
  Address receiver = *this;
  receiver.database.clear();
  receiver.options.erase("databases");
  return receiver.url();
}

bool looks_like_url(std::string_view text) { return text.find_first_of(":/@") != std::string_view::npos; }

bool is_loopback(std::string_view host) {
  const std::string text(host);
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, text.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  if (inet_pton(AF_INET6, text.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return iequals(host, "localhost");
}

}  // namespace querent::system
