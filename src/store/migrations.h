#pragma once

#include "store/sqlite_file.h"

namespace querent::store {

/// Brings the file to the current format in one transaction. A file of a later format is refused untouched.
Result<> migrate(SqliteFile& file);

}  // namespace querent::store
