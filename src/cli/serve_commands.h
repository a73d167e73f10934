#pragma once

#include "cli/command.h"
#include "http/server.h"

namespace querent::cli {

/// Serves until Ctrl-C, and says where. The token itself is shown only on a terminal.
Status serve(Context& context, app::Assistant& assistant, const http::ServerOptions& options);

}  // namespace querent::cli
