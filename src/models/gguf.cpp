#include "models/gguf.h"

#include <bit>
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

}  // namespace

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
  uint64_t size = bytes_per(type);
  for (size_t i = shape.size(); i-- > 0;) {
    put(tensor_index_, shape[i]);
    size *= shape[i];
  }
  put(tensor_index_, type);
  put(tensor_index_, data_size_);
  data_size_ += aligned(size);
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
