#pragma once

#include <string>
#include <vector>

#include "http/exchange.h"

namespace querent::http {

/// The OpenAPI document, which is also the router and the validator, so that the two cannot part.
class OpenApi {
 public:
  static std::string_view text();

  struct Match {
    /// Null where the path does not have that method.
    const json::value* operation = nullptr;
    /// The methods that the path has. Empty where there is no such path.
    std::vector<std::string> methods;
    /// From the path and the query.
    json::object parameters;
  };

  Result<Match> match(std::string_view method, std::string_view target) const;

  /// The operation's parameters and the members of its body as one object, each of the documented type.
  static Result<json::value> input(const Match& match, Exchange& exchange);

 private:
  json::value document_ = *parse_json(text());
};

}  // namespace querent::http
