#include "models/gguf.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>

namespace querent::models {
namespace {

static_assert(std::endian::native == std::endian::little);

enum ValueType : uint32_t { kUint32 = 4, kInt32 = 5, kFloat32 = 6, kBool = 7, kString = 8, kArray = 9 };

uint64_t aligned(uint64_t size) { return (size + 31) / 32 * 32; }

template <typename Number>
void put(std::string& out, Number value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put_text(std::string& out, std::string_view text) {
  put<uint64_t>(out, text.size());
  out += text;
}

uint64_t bytes_for(uint64_t weights, ElementType type) {
  switch (type) {
    case ElementType::f32: return weights * 4;
    case ElementType::bf16: return weights * 2;
    case ElementType::q8_0: return weights / kBlockWeights * (2 + kBlockWeights);
    case ElementType::q4_0: return weights / kBlockWeights * (2 + kBlockWeights / 2);
  }
  return 0;
}

float weight_at(const char* bf16, size_t index) {
  uint16_t upper_half = 0;
  std::memcpy(&upper_half, bf16 + 2 * index, 2);
  return std::bit_cast<float>(uint32_t{upper_half} << 16);
}

uint16_t half_precision(float value) {
  const float size = std::abs(value);
  const uint32_t bits =
      size < 0x1p-14F ? std::lround(size * 0x1p24F) : (std::bit_cast<uint32_t>(size) - 0x37FFF000) >> 13;
  return (value < 0 ? 0x8000 : 0) | bits;
}

void put_block(std::string& out, const char* bf16, ElementType type) {
  float extreme = 0;
  for (size_t i = 0; i < kBlockWeights; ++i) {
    if (const float weight = weight_at(bf16, i); std::abs(weight) > std::abs(extreme)) extreme = weight;
  }
  const float scale = extreme / (type == ElementType::q4_0 ? -8.0F : 127.0F);
  const float inverse = scale == 0 ? 0 : 1 / scale;
  const auto nibble = [&](size_t i) { return std::min(15.0F, weight_at(bf16, i) * inverse + 8.5F); };
  put(out, half_precision(scale));
  if (type == ElementType::q8_0) {
    for (size_t i = 0; i < kBlockWeights; ++i) out += static_cast<char>(std::lround(weight_at(bf16, i) * inverse));
    return;
  }
  for (size_t i = 0; i < kBlockWeights / 2; ++i) {
    out += static_cast<char>(static_cast<int>(nibble(i)) | static_cast<int>(nibble(i + kBlockWeights / 2)) << 4);
  }
}

}  // namespace

std::string recode(const std::string& bf16, ElementType type) {
  if (type == ElementType::bf16) return bf16;
  const size_t weights = bf16.size() / 2;
  std::string out;
  out.reserve(bytes_for(weights, type));
  if (type == ElementType::f32) {
    for (size_t i = 0; i < weights; ++i) put(out, weight_at(bf16.data(), i));
  } else {
    for (size_t i = 0; i + kBlockWeights <= weights; i += kBlockWeights) put_block(out, &bf16[2 * i], type);
  }
  return out;
}

void GgufWriter::begin_entry(std::string_view key, uint32_t type) {
  ++entry_count_;
  put_text(entries_, key);
  put(entries_, type);
}

void GgufWriter::set(std::string_view key, uint32_t value) {
  begin_entry(key, kUint32);
  put(entries_, value);
}

void GgufWriter::set(std::string_view key, float value) {
  begin_entry(key, kFloat32);
  put(entries_, value);
}

void GgufWriter::set(std::string_view key, std::string_view value) {
  begin_entry(key, kString);
  put_text(entries_, value);
}

void GgufWriter::set(std::string_view key, const std::vector<std::string>& values) {
  begin_entry(key, kArray);
  put(entries_, kString);
  put<uint64_t>(entries_, values.size());
  for (const auto& value : values) put_text(entries_, value);
}

void GgufWriter::set(std::string_view key, const std::vector<int32_t>& values) {
  begin_entry(key, kArray);
  put(entries_, kInt32);
  put<uint64_t>(entries_, values.size());
  for (const int32_t value : values) put(entries_, value);
}

void GgufWriter::set_flag(std::string_view key, bool value) {
  begin_entry(key, kBool);
  put(entries_, value);
}

void GgufWriter::add_tensor(std::string_view name, const std::vector<uint64_t>& shape, ElementType type,
                            std::function<Result<std::string>()> read) {
  put_text(tensor_index_, name);
  put<uint32_t>(tensor_index_, shape.size());
  uint64_t weights = 1;
  for (size_t i = shape.size(); i-- > 0;) {
    put(tensor_index_, shape[i]);
    weights *= shape[i];
  }
  put(tensor_index_, type);
  put(tensor_index_, data_size_);
  data_size_ += aligned(bytes_for(weights, type));
  readers_.push_back(std::move(read));
}

Result<> GgufWriter::write(const fs::path& file, const std::stop_token& stop) const {
  std::ofstream out(file, std::ios::binary);
  const auto write_padded = [&](const std::string& bytes) {
    out << bytes << std::string(aligned(bytes.size()) - bytes.size(), '\0');
  };
  std::string header = "GGUF";
  put<uint32_t>(header, 3);
  put<uint64_t>(header, readers_.size());
  put(header, entry_count_);
  write_padded(header + entries_ + tensor_index_);
  for (const auto& read : readers_) {
    if (stop.stop_requested()) return fail(Errc::cancelled, "cancelled");
    write_padded(TRY(read()));
  }
  if (!out.flush()) return fail(Errc::storage, "cannot write {}; is the disk full?", file.string());
  return {};
}

}  // namespace querent::models
