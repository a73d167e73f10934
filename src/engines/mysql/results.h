#pragma once

#include <mysql.h>

#include "base/rows.h"

namespace querent::engines::mysql {

/// Streams every result of the statement that was just sent. Gives whether the server rounded a FLOAT in them.
Result<bool> read_results(MYSQL* handle, RowSink& sink);

tl::unexpected<Error> last_error(MYSQL* handle);

/// The text protocol rounds a FLOAT to six digits. Runs a query that returns one as a prepared statement, which does
/// not. Gives nothing, and has run nothing, for any other query.
std::optional<Result<>> read_if_floats(MYSQL* handle, std::string_view sql, RowSink& sink);

/// Whether the query, which is not run, returns text that might not come back the same from UTF-8. The connection's
/// `character_set_results` must be NULL.
Result<bool> returns_fragile_text(MYSQL* handle, std::string_view sql);

}  // namespace querent::engines::mysql
