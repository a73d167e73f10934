#pragma once

#include <string_view>

#include "base/result.h"
#include "grounding/hiding.h"

namespace querent::assistant {

/// Refuses a query unless it is certain to read nothing hidden, directly or through a view. It errs towards refusing:
/// it passes only the catalog's own tables and common functions.
Result<> require_unhidden(std::string_view query, const catalog::Catalog& full, const grounding::Hiding& hiding);

}  // namespace querent::assistant
