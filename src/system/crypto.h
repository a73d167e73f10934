#pragma once

#include <string>
#include <string_view>

namespace querent::system {

std::string random_hex(size_t bytes);

/// A 256-bit hash, in hex.
std::string digest(std::string_view bytes);

}  // namespace querent::system
