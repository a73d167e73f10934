#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/cache.h"

namespace querent::models {

enum class ElementType : uint32_t { f32 = 0, q4_0 = 2, q8_0 = 8, bf16 = 30 };

/// Quantized weights come in blocks of this many, which share a scale.
inline constexpr size_t kBlockWeights = 32;

/// Weights of the type bf16 in another type.
std::string recode(const std::string& bf16, ElementType type);

/// Writes llama.cpp's file format, version 3, holding one tensor in memory at a time.
class GgufWriter {
 public:
  void set(std::string_view key, uint32_t value);
  void set(std::string_view key, float value);
  void set(std::string_view key, std::string_view value);
  void set(std::string_view key, const std::vector<std::string>& values);
  void set(std::string_view key, const std::vector<int32_t>& values);
  void set_flag(std::string_view key, bool value);

  /// `shape` starts with the outermost dimension. `read` is called by `write`.
  void add_tensor(std::string_view name, const std::vector<uint64_t>& shape, ElementType type,
                  std::function<Result<std::string>()> read);

  Result<> write(const fs::path& file, const std::stop_token& stop) const;

 private:
  void begin_entry(std::string_view key, uint32_t type);

  std::string entries_;
  uint64_t entry_count_ = 0;
  std::string tensor_index_;
  uint64_t data_size_ = 0;
  std::vector<std::function<Result<std::string>()>> readers_;
};

}  // namespace querent::models
