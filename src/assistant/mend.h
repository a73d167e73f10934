#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/check.h"
#include "grounding/ground.h"

namespace querent::assistant {

struct Mended {
  std::string statement;
  /// What was changed, for a person.
  std::vector<std::string> changes;
};

/// The findings, and the warnings that say that a join or a subquery does not do what it seems to.
std::vector<const check::Finding*> faults_of(const check::Report& report);

inline constexpr std::string_view kMended = "mended";
/// The warning that goes with a mended statement.
check::Finding warning_of(const std::vector<std::string>& changes);

/// Small models seldom invent a column: they take a real one from the wrong table, or join on the wrong one. This takes
/// each such column from the nearest table that has it, and joins by the schema's keys. It gives a result only for a
/// read-only statement, and only if no fault is left in it and nothing had to be chosen.
std::optional<Mended> mend(std::string_view statement, const grounding::Ground& ground);

}  // namespace querent::assistant
