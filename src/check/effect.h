#pragma once

#include "catalog/catalog.h"
#include "sql/classify.h"

namespace querent::check {

/// The classification with its foreign calls judged. A stored function, or a built-in one with effects, makes it a
/// write. A function that does not exist changes nothing, since the server will reject the call.
sql::Classification effect_of(const sql::Classification& classification, const catalog::Catalog& catalog);

}  // namespace querent::check
