#pragma once

#include "app/app.h"

namespace querent::cli {

/// What the shell's `\d` prints: the same on every engine, since it comes from the catalog.
Result<std::string> list_tables(const catalog::Catalog& catalog);
Result<std::string> describe_table(const catalog::Catalog& catalog, std::string_view name);

}  // namespace querent::cli
