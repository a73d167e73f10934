#pragma once

#include "app/database.h"
#include "formats/encoder.h"

namespace querent::app {

/// Where the INSERT statements for `sql` go: into `table`, or else into the one table that the query reads.
Result<formats::InsertTarget> insert_target(const Caller& caller, SchemaCache& schemas, std::string_view sql,
                                            const std::string& table);

}  // namespace querent::app
