#pragma once

#include "app/app.h"
#include "app/assistant/service.h"

namespace querent::mcp {

/// The tools that an MCP client's model may call.
class Tools {
 public:
  /// They reach the connection that the process was started on or, without one, every saved connection.
  Tools(app::App& app, app::Assistant& assistant) : app_(app), assistant_(assistant) {}

  json::array list(const app::Caller& caller);

  /// A `CallToolResult`, whose `isError` tells the model of a failure. Fails only for a tool that is not offered.
  Result<json::object> call(const app::Caller& caller, std::string_view name, const json::value& arguments);

 private:
  std::vector<std::string> connection_names();
  Result<app::DatabasePtr> database_for(const json::value& arguments);

  app::App& app_;
  app::Assistant& assistant_;
};

}  // namespace querent::mcp
