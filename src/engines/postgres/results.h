#pragma once

#include <libpq-fe.h>

#include "base/rows.h"

namespace querent::engines::postgres {

/// Sends one statement by the extended protocol, which takes no second one, and streams its result.
Result<> run_statement(PGconn* handle, const std::string& sql, RowSink& sink);

}  // namespace querent::engines::postgres
