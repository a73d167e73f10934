#pragma once

#include <string>
#include <string_view>

#include "base/server.h"

namespace querent::assistant {

/// What a model wrote, taken apart.
struct ReadReply {
  /// Empty where there is none. Several statements in one block stay together, for the check to mark.
  std::string statement;
  /// The prose, without thinking and without any SQL block. It says so where a further block was left out.
  std::string explanation;
  std::string assumption;
};

/// Takes the first fenced block that holds a statement, or else a statement that stands in the prose.
ReadReply read_reply(std::string_view text, const Server& server);

std::string_view without_thinking(std::string_view text);

}  // namespace querent::assistant
