#pragma once

#include "catalog/catalog.h"
#include "formats/output.h"

namespace querent::app {

/// Streams `{type, server, searchPath, gaps, tables: [...]}`. The end is left unsent.
Result<> write_schema(const catalog::Contents& schema, formats::Output& output);

}  // namespace querent::app
