#pragma once

#include <string_view>

#include "base/result.h"
#include "grounding/hiding.h"

namespace querent::assistant {

/// Refuses a query unless it is certain to read nothing hidden, directly or through a view. It errs towards refusing:
/// it passes only known tables, common functions, and columns that are named one by one.
Result<> require_unhidden(std::string_view query, const catalog::Catalog& full, const grounding::Hiding& hiding);

}  // namespace querent::assistant
