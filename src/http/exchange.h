#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace querent::http {

struct Head {
  int status = 200;
  std::string_view content_type = "application/json";
  std::string_view cache_control = "no-store";
  std::vector<std::pair<std::string_view, std::string>> fields;
};

/// One request, and the way to answer it.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::string_view method() const = 0;
  virtual std::string_view target() const = 0;
  /// Empty where it is absent.
  virtual std::string_view header(std::string_view name) const = 0;
  /// Read only now, so that a stranger's body is never taken in.
  virtual Result<std::string_view> body() = 0;
  /// Requested when the client has gone, or the server is stopping.
  virtual std::stop_token abandoned() const = 0;

  /// A part of the answer. The head counts only with the first part; an answer that is never finished ends with a
  /// closed connection, so that it cannot pass for whole.
  virtual Result<> send_part(const Head& head, std::string_view bytes) = 0;
  virtual Result<> finish(const Head& head, std::string_view bytes) = 0;
  /// The status that has been sent, or 0.
  virtual int status() const = 0;

  Result<> reply(const json::value& value, int status = 200) { return finish({.status = status}, to_text(value)); }
};

}  // namespace querent::http
