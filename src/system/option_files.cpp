#include "system/option_files.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <set>

#include "base/text.h"
#include "system/files.h"
#include "system/paths.h"

namespace querent::system {
namespace {

namespace fs = std::filesystem;
using Options = std::map<std::string, std::string>;
using Groups = std::map<std::string, Options>;

constexpr int kMaxIncludeDepth = 10;

std::string option_value(std::string_view text) {
  const char quote = text.starts_with('"') || text.starts_with('\'') ? text.front() : '\0';
  text = quote != '\0' ? text.substr(1) : trim(text.substr(0, text.find('#')));
  constexpr std::string_view kEscaped = "btnrs\\\"'";
  constexpr std::string_view kMeant = "\b\t\n\r \\\"'";
  std::string value;
  for (size_t i = 0; i < text.size() && text[i] != quote; ++i) {
    const size_t escape = text[i] == '\\' && i + 1 < text.size() ? kEscaped.find(text[i + 1]) : std::string_view::npos;
    value += escape == std::string_view::npos ? text[i] : kMeant[escape];
    if (escape != std::string_view::npos) ++i;
  }
  return value;
}

Result<> read_groups(const fs::path& path, Groups& groups, int depth);

Result<> include(const fs::path& path, Groups& groups, int depth) {
  if (depth > kMaxIncludeDepth) return fail(Errc::too_large, "{} is included in a loop", path.string());
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return read_groups(path, groups, depth);
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path, ignored), {})) {
    if (file.extension() == ".cnf") TRY(read_groups(file, groups, depth));
  }
  return {};
}

Result<> parse_groups(std::string_view text, Groups& groups, int depth) {
  std::string group;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with("!include")) {
      TRY(include(trim(line.substr(std::min(line.find_first_of(" \t"), line.size()))), groups, depth + 1));
    } else if (line.starts_with('[')) {
      group = lower(trim(line.substr(1, line.find(']') - 1)));
      groups[group];
    } else if (const size_t equals = line.find('='); equals < line.find_first_of("#;")) {
      std::string name = lower(trim(line.substr(0, equals)));
      std::ranges::replace(name, '_', '-');
      groups[group][name] = option_value(trim(line.substr(equals + 1)));
    }
  }
  return {};
}

Result<> read_groups(const fs::path& path, Groups& groups, int depth) {
  return parse_groups(TRY(read_text_file(path)), groups, depth);
}

/// The login file is four spare bytes, a key of twenty, then lines in AES-128-ECB, each after its length.
Result<std::string> read_login_file(const fs::path& path) {
  constexpr size_t kKeyStart = 4;
  constexpr size_t kKeyEnd = 24;
  const std::string bytes = TRY(read_file(path));
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto damaged = fail(Errc::usage, "{} is not a login file of mysql_config_editor", path.string());
  std::array<unsigned char, 16> key{};
  for (size_t i = kKeyStart; i < std::min(kKeyEnd, bytes.size()); ++i) key.at((i - kKeyStart) % key.size()) ^= data[i];

  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  std::vector<unsigned char> plain(bytes.size() + key.size());
  size_t filled = 0;
  for (size_t at = kKeyEnd; at + 4 <= bytes.size();) {
    uint32_t length = 0;
    std::memcpy(&length, data + at, 4);
    at += 4;
    int body = 0;
    int tail = 0;
    if (length > bytes.size() - at || EVP_DecryptInit(cipher.get(), EVP_aes_128_ecb(), key.data(), nullptr) != 1 ||
        EVP_DecryptUpdate(cipher.get(), &plain[filled], &body, data + at, static_cast<int>(length)) != 1 ||
        EVP_DecryptFinal(cipher.get(), &plain[filled + body], &tail) != 1) {
      return damaged;
    }
    filled += body + tail;
    at += length;
  }
  return std::string(plain.data(), plain.data() + filled);
}

Result<Options> read_options(const OptionFiles& files) {
  std::error_code ignored;
  Groups groups;
  const fs::path file = files.file.empty() ? home_folder() / ".my.cnf" : files.file;
  if (!files.file.empty() || fs::exists(file, ignored)) TRY(read_groups(file, groups, 0));
  if (const fs::path logins = home_folder() / ".mylogin.cnf"; fs::exists(logins, ignored)) {
    TRY(parse_groups(TRY(read_login_file(logins)), groups, 0));
  }
  const std::string chosen = lower(files.group);
  if (!chosen.empty() && !groups.contains(chosen)) {
    return fail(Errc::usage, "neither {} nor ~/.mylogin.cnf has the group [{}]", file.string(), files.group);
  }
  Options options = chosen.empty() ? Options() : groups[chosen];
  for (const char* common : {"querent", "mysql", "client-mariadb", "client"}) options.merge(groups[common]);
  return options;
}

}  // namespace

Result<> apply_option_files(Address& address, const OptionFiles& files) {
  Options options = TRY(read_options(files));
  const bool located = !address.host.empty() || !address.option("socket").empty();
  const auto local = [](const std::string& host) { return host.empty() || is_loopback(host); };
  const bool files_locate = !options["host"].empty() || !options["socket"].empty();
  const bool same_host = iequals(options["host"], address.host) || (local(options["host"]) && local(address.host));
  if (located && files_locate && !same_host) return {};

  if (!located) {
    const bool by_socket = address.port == 0 && (options["host"].empty() || options["host"] == "localhost");
    if (by_socket && !options["socket"].empty()) {
      TRY(address.set_option("socket", options["socket"]));
    } else {
      address.host = options["host"];
    }
  }
  if (address.port == 0) address.port = parse_number<uint16_t>(options["port"]).value_or(0);
  if (address.user.empty()) address.user = options["user"];
  if (address.database.empty()) address.database = options["database"];
  const bool same_user = options["user"].empty() || options["user"] == address.user;
  if (!address.password && same_user && options.contains("password")) address.password = options["password"];
  for (const char* name : {"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key"}) {
    if (address.option(name).empty() && !options[name].empty()) TRY(address.set_option(name, options[name]));
  }
  return {};
}

}  // namespace querent::system
