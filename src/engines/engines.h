#pragma once

#include <span>

#include "base/capabilities.h"
#include "engines/driver.h"

namespace querent::engines {

/// In the order of `Engine`.
std::span<const Capabilities> capabilities();

const EngineApi& api_of(Engine engine);

}  // namespace querent::engines
