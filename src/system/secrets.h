#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace querent::system {

/// Passwords and keys, in a file that only its owner can read. Each is tied to the destination that it was saved
/// for, and is given out for no other.
class Secrets {
 public:
  explicit Secrets(std::filesystem::path file) : file_(std::move(file)) {}

  Result<std::optional<std::string>> get(std::string_view name, std::string_view destination) const;
  Result<> set(std::string_view name, std::string_view destination, std::string_view secret) const;
  Result<> erase(std::string_view name) const;

 private:
  Result<json::value> load() const;
  Result<> replace(std::string_view name, const json::value& entry) const;

  std::filesystem::path file_;
};

}  // namespace querent::system
