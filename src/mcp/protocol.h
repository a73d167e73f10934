#pragma once

#include <optional>

#include "mcp/tools.h"

namespace querent::mcp {

/// The revision that has no `initialize`, and names itself in each request.
inline constexpr std::string_view kStatelessRevision = "2026-07-28";

enum class RpcError {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  header_mismatch = -32020,
  unsupported_revision = -32022,
};

json::object error_reply(const json::value& id, RpcError code, std::string_view message);
json::object unsupported_revision_reply(const json::value& id, std::string_view requested);

bool is_supported(std::string_view revision);

/// The revision that a message names itself, if it does.
std::string_view revision_of(const json::value& message);

/// The reply to one JSON-RPC message; nothing for a notification or a response. It keeps no state between messages.
std::optional<json::object> answer(Tools& tools, const app::Caller& caller, const json::value& message);

}  // namespace querent::mcp
