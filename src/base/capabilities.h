#pragma once

#include <string_view>

#include "base/server.h"

namespace querent {

/// What Querent offers on one engine. Plan mode and Operate run on all of them.
struct Capabilities {
  Engine engine;
  std::string_view title;
  std::string_view example_url;
  /// What the database itself holds while a model's statement runs.
  std::string_view read_only_profile;
  /// Why AUTO is refused on a connection that has no agent account. Empty where it is not.
  std::string_view auto_refusal;
  /// Turns a query into its plan without running it.
  std::string_view explain_prefix;
};

}  // namespace querent
