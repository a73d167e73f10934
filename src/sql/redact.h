#pragma once

#include <string>
#include <string_view>

#include "base/server.h"

namespace querent::sql {

/// The text with each password and secret blanked, for the audit log and the history. Works on any text.
std::string without_passwords(std::string_view text, const Server& server);

/// The text with each literal replaced by `?` and its comments removed. Works on cut-off text too.
std::string without_literals(std::string_view text, const Server& server);

}  // namespace querent::sql
