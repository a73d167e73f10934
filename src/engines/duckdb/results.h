#pragma once

#include "base/rows.h"
#include "engines/duckdb/library.h"

namespace querent::engines::duckdb {

using Prepared = Owned<duckdb_prepared_statement, &Library::destroy_prepare>;

/// Runs `prepared`, which is what `sql` says, with each value in DuckDB's own text.
Result<> run_prepared(duckdb_connection connection, const Prepared& prepared, std::string_view sql, RowSink& sink);

}  // namespace querent::engines::duckdb
