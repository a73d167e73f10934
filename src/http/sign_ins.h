#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/time.h"

namespace querent::http {

/// Lets a browser in without showing it the server's token. A link's code buys one session token, once, and that
/// token ends with this process.
class SignIns {
 public:
  std::string new_code();
  /// The session's token, unless the code is unknown, used or over an hour old.
  std::optional<std::string> redeem(std::string_view code);
  bool is_session(std::string_view token) const;

 private:
  mutable std::mutex mutex_;
  /// Both hold digests, so that a look-up tells a stopwatch nothing.
  std::map<std::string, Clock::time_point> codes_;
  std::set<std::string> sessions_;
};

}  // namespace querent::http
