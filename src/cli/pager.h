#pragma once

#include <string_view>

#include "base/result.h"

namespace querent::cli {

/// Prints the text, through $PAGER or less where it does not fit the terminal.
Result<> page(std::string_view text);

}  // namespace querent::cli
