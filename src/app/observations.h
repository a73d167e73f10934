#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/readings.h"

namespace querent::app {

struct Observation {
  std::string_view rule;
  ReadingKind reading;
  std::string message;
};

/// What stands out by fixed rules. A figure that was not measured trips none.
std::vector<Observation> observe(std::span<const Reading> readings);

}  // namespace querent::app
