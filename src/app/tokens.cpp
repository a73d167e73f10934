#include "app/tokens.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "system/crypto.h"
#include "system/files.h"

namespace querent::app {
namespace {

constexpr std::string_view kOwner = "owner";
constexpr size_t kTokenBytes = 24;

}  // namespace

Result<std::string> Tokens::load_own() {
  std::string token = system::environment("QUERENT_TOKEN");
  if (std::error_code ignored; token.empty() && std::filesystem::exists(own_file(), ignored)) {
    token = trim(TRY(system::read_text_file(own_file())));
  }
  if (token.empty()) {
    token = system::random_hex(kTokenBytes);
    TRY(system::write_file(own_file(), token + "\n", system::Readers::owner));
  }
  own_digest_ = system::digest(token);
  return token;
}

Result<std::string> Tokens::add(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '@';
  };
  if (name.empty() || name == kOwner || !std::ranges::all_of(name, is_plain)) {
    return fail(Errc::usage, "a token's name is made of letters, digits and - _ . @, and is not \"{}\"", kOwner);
  }
  std::string token = system::random_hex(kTokenBytes);
  TRY(home_.store->add_token(name, system::digest(token)));
  return token;
}

Result<std::optional<std::string>> Tokens::actor_of(std::string_view token) const {
  // Comparing digests tells a stopwatch nothing about the token.
  const std::string digest = system::digest(token);
  if (digest == own_digest_) return std::string(kOwner);
  return home_.store->token_name(digest);
}

}  // namespace querent::app
