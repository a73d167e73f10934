#pragma once

#include "mcp/tools.h"

namespace querent::mcp {

/// One message on each line of stdin and stdout, until stdin closes or the caller's token stops.
void serve_stdio(Tools& tools, const app::Caller& caller);

}  // namespace querent::mcp
