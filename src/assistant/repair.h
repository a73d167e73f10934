#pragma once

#include <string>

#include "check/check.h"
#include "grounding/ground.h"

namespace querent::assistant {

/// The findings for a model, with where the schema does have each missing column and how to join to it.
std::string repair_request(const check::Report& report, const grounding::Ground* ground);

/// The same for statements that differ only in their spacing.
std::string fingerprint_of(std::string_view statement);

}  // namespace querent::assistant
