#pragma once

#include <mysql.h>

#include <memory>

#include "base/rows.h"

namespace querent::engines::mysql {

/// The text protocol rounds a FLOAT to six digits. A prepared statement does not.
enum class Floats { exact, rounded };

/// Streams every result of the statement that was just sent as text.
Result<Floats> read_results(MYSQL* handle, RowSink& sink);

tl::unexpected<Error> last_error(MYSQL* handle);

using Prepared = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

/// Null for a query that cannot be prepared. The text protocol then runs it, or says what is wrong with it.
Result<Prepared> prepare(MYSQL* handle, std::string_view sql);

/// Whether it has a column that the text protocol would round.
bool returns_floats(MYSQL_STMT* statement);

/// Runs it and streams its result.
Result<> read_prepared(MYSQL* handle, MYSQL_STMT* statement, RowSink& sink);

/// Whether it returns text that might not come back the same from UTF-8. Absent where a character set is unknown. It
/// must have been prepared while `character_set_results` was NULL.
std::optional<bool> returns_fragile_text(MYSQL_STMT* statement);

}  // namespace querent::engines::mysql
