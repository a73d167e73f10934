#pragma once

#include <string_view>

#include "base/result.h"
#include "grounding/hiding.h"

namespace querent::assistant {

/// Refuses a query unless it is certain to read nothing hidden, directly or through a view. It errs towards refusing:
/// it passes only the catalog's own tables and common functions. One that is wrong by the `visible` catalog is
/// `rejected` instead, in words that are the same for a hidden name as for one that does not exist.
Result<> require_unhidden(std::string_view query, const catalog::Catalog& full, const catalog::Catalog& visible,
                          const grounding::Hiding& hiding);

}  // namespace querent::assistant
