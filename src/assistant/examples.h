#pragma once

#include <vector>

#include "base/messages.h"
#include "base/server.h"

namespace querent::assistant {

/// A short conversation on a made-up database, which every engine would accept. A small model follows it where it
/// ignores an instruction: no aliases, no column or table that was not asked for.
std::vector<Message> example_conversation(Engine engine);

/// Follows a question, and comes before the columns that the question names.
inline constexpr std::string_view kColumnsLabel = "\nColumns that may matter: ";

}  // namespace querent::assistant
