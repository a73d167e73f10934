#pragma once

#include <mysql.h>

#include "base/rows.h"

namespace querent::engines::mysql {

/// Streams every result of the statement that was just sent.
Result<> read_results(MYSQL* handle, RowSink& sink);

tl::unexpected<Error> last_error(MYSQL* handle);

}  // namespace querent::engines::mysql
