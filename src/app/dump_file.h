#pragma once

#include <filesystem>

#include "app/schema_cache.h"

namespace querent::app {

/// The schema in a file that mysqldump or mariadb-dump wrote, or in one of plain CREATE statements.
Result<CatalogPtr> read_dump_file(const std::filesystem::path& path);

}  // namespace querent::app
