#pragma once

#include <filesystem>

#include "base/json.h"

namespace querent::system {

/// A TOML file as JSON. A missing file is an empty object; a fault names its line.
Result<json::value> read_toml(const std::filesystem::path& path);

}  // namespace querent::system
