#include "http/mcp_route.h"

#include "mcp/protocol.h"

namespace querent::http {
namespace {

using mcp::RpcError;

/// The stateless revision repeats parts of the body in headers, for proxies to route by.
bool headers_agree(const Exchange& exchange, const json::value& message) {
  const std::string_view method = text_of(member(message, "method"));
  return exchange.header("MCP-Protocol-Version") == mcp::revision_of(message) &&
         exchange.header("Mcp-Method") == method &&
         (method != "tools/call" || exchange.header("Mcp-Name") == text_of(member(member(message, "params"), "name")));
}

int status_of(const json::value& reply, bool is_stateless) {
  const auto code = number_of(member(member(reply, "error"), "code"));
  if (!code) return 200;
  const auto error = static_cast<RpcError>(*code);
  if (error == RpcError::unknown_method) return is_stateless ? 404 : 200;
  return error == RpcError::invalid_params && !is_stateless ? 200 : 400;
}

}  // namespace

Result<> serve_mcp(Exchange& exchange, mcp::Tools& tools, const std::string& actor) {
  if (exchange.method() != "POST") return exchange.finish({.status = 405, .fields = {{"Allow", "POST"}}}, "{}");
  const auto message = parse_json(TRY(exchange.body()));
  if (!message) return exchange.reply(mcp::error_reply(nullptr, RpcError::parse, message.error().message), 400);
  const json::value& id = member(*message, "id");
  const std::string_view revision = exchange.header("MCP-Protocol-Version");
  const bool names_revision = !mcp::revision_of(*message).empty();
  if (names_revision && !id.is_null() && !headers_agree(exchange, *message)) {
    return exchange.reply(mcp::error_reply(id, RpcError::header_mismatch, "the MCP headers do not match the body"),
                          400);
  }
  if (!revision.empty() && !mcp::is_supported(revision))
    return exchange.reply(mcp::unsupported_revision_reply(id, revision), 400);
  const bool is_stateless = revision == mcp::kStatelessRevision;
  if (is_stateless && !names_revision && !id.is_null()) {
    return exchange.reply(mcp::error_reply(id, RpcError::invalid_params, "_meta must give the protocol version"), 400);
  }
  // Only in the stateless revision does a closed connection mean a cancel.
  const app::Caller caller{.actor = "mcp:" + actor, .stop = is_stateless ? exchange.abandoned() : std::stop_token()};
  auto reply = mcp::answer(tools, caller, *message);
  if (!reply) return exchange.finish({.status = 202}, "");
  const json::value value = std::move(*reply);
  return exchange.reply(value, status_of(value, is_stateless));
}

}  // namespace querent::http
