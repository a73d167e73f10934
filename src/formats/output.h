#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace querent::formats {

/// Where an encoder's bytes go. They leave in blocks of whole rows.
class Output {
 public:
  using Send = std::function<Result<>(std::string_view)>;

  explicit Output(Send send) : send_(std::move(send)) {}

  /// What has not been sent yet. Encoders append to it.
  std::string text;

  Result<> flush() {
    const Result<> sent = text.empty() ? Result<>() : send_(text);
    text.clear();
    return sent;
  }

  Result<> flush_if_full() { return text.size() < kBlockBytes ? Result<>() : flush(); }

 private:
  static constexpr size_t kBlockBytes = size_t{64} << 10;

  Send send_;
};

}  // namespace querent::formats
