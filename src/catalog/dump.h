#pragma once

#include <string_view>

#include "base/result.h"
#include "catalog/catalog.h"

namespace querent::catalog {

/// The schema that a MySQL or MariaDB script leaves behind: a dump, with or without rows, or plain CREATE statements.
/// The server and the database are those that the dump's header names, or else MySQL 8.4 and "main". A definition
/// that cannot be read is a gap, and a text that defines no table is an error.
Result<Catalog> read_dump(std::string_view dump);

}  // namespace querent::catalog
