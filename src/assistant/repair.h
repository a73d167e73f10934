#pragma once

#include <string>

#include "assistant/mend.h"
#include "check/check.h"
#include "grounding/ground.h"

namespace querent::assistant {

/// The faults for a model, with where the schema does have each missing column, and the mended statement to consider.
std::string repair_request(const check::Report& report, const std::optional<Mended>& mended,
                           const grounding::Ground* ground);

/// The same faults, to follow a question that is asked afresh.
std::string caution_against(const check::Report& report, const grounding::Ground* ground);

/// The same for statements that differ only in their spacing.
std::string fingerprint_of(std::string_view statement);

}  // namespace querent::assistant
