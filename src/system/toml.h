#pragma once

#include <filesystem>

#include "base/json.h"

namespace querent::system {

/// A TOML file as JSON. A missing file is an empty object; a fault names its line.
Result<json::value> read_toml(const std::filesystem::path& path);

/// `name` stands for the text in a message.
Result<json::value> parse_toml(std::string_view text, std::string_view name);

}  // namespace querent::system
