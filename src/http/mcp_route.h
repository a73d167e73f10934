#pragma once

#include "http/exchange.h"
#include "mcp/tools.h"

namespace querent::http {

/// MCP's streamable HTTP transport. Each POST gets one JSON reply; there are no sessions and no server's stream.
Result<> serve_mcp(Exchange& exchange, mcp::Tools& tools, const std::string& actor);

}  // namespace querent::http
