#pragma once

#include <optional>

#include "base/messages.h"
#include "models/cache.h"
#include "models/hub.h"

namespace querent::models {

/// Where a local model comes from. Its name is a GGUF file, a folder of safetensors, or "owner/name[:QUANTIZATION]"
/// on the hub.
class Weights {
 public:
  /// Absent where the hub would have to be asked.
  static std::optional<Weights> at_hand(const std::string& name);

  /// Asks the hub if need be, and downloads nothing yet.
  static Result<Weights> locate(const std::string& name, const std::stop_token& stop);

  const std::string& name() const { return name_; }

  /// A GGUF file, downloaded and converted if need be.
  Result<fs::path> fetch(const Notify& notify, const std::stop_token& stop) const;

 private:
  explicit Weights(std::string name) : name_(std::move(name)) {}

  std::string name_;
  /// A GGUF file, a folder to convert, or empty while `download_` is still to do.
  fs::path path_;
  HubRepository download_;
};

}  // namespace querent::models
