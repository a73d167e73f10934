#include "http/sign_ins.h"

#include "system/crypto.h"

namespace querent::http {
namespace {

constexpr size_t kCodeBytes = 16;
constexpr size_t kTokenBytes = 24;
constexpr std::chrono::hours kCodeLife{1};

}  // namespace

std::string SignIns::new_code() {
  std::string code = system::random_hex(kCodeBytes);
  const std::scoped_lock lock(mutex_);
  codes_.emplace(system::digest(code), Clock::now());
  return code;
}

std::optional<std::string> SignIns::redeem(std::string_view code) {
  const std::scoped_lock lock(mutex_);
  const auto found = codes_.extract(system::digest(code));
  if (!found || since(found.mapped()) > kCodeLife) return std::nullopt;
  std::string token = system::random_hex(kTokenBytes);
  sessions_.insert(system::digest(token));
  return token;
}

bool SignIns::is_session(std::string_view token) const {
  const std::string digest = system::digest(token);
  const std::scoped_lock lock(mutex_);
  return sessions_.contains(digest);
}

}  // namespace querent::http
