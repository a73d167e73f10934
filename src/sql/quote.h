#pragma once

#include <string>
#include <string_view>

#include "base/server.h"

namespace querent::sql {

std::string quote_name(std::string_view name, const Server& server);

/// The name bare where the server would read it back as that name, and quoted otherwise.
std::string quote_name_if_needed(std::string_view name, const Server& server);

/// A string literal under the server's own escape rules.
std::string quote_text(std::string_view text, const Server& server);

}  // namespace querent::sql
