#include "formats/encoders.h"
#include "formats/values.h"

namespace querent::formats {
namespace {

/// An object for each row: in an array for JSON, or one on each line for JSON Lines.
class ObjectEncoder final : public RowSink {
 public:
  ObjectEncoder(bool in_array, Output& output) : output_(output), in_array_(in_array) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    keys_.clear();
    for (const std::string& name : distinct_names(columns)) {
      std::string key = keys_.empty() ? "{" : ",";
      append_json_string(key, name);
      keys_.push_back(key + ':');
    }
    has_rows_ = false;
    return {};
  }

  Result<> row(std::span<const Cell> cells) override {
    std::string& text = output_.text;
    if (in_array_) text += std::exchange(has_rows_, true) ? ",\n" : "[\n";
    for (size_t i = 0; i < cells.size(); ++i) append_json(text += keys_[i], cells[i]);
    text += cells.empty() ? "{}" : "}";
    if (!in_array_) text += '\n';
    return output_.flush_if_full();
  }

  Result<> end(const ResultSummary& /*summary*/) override {
    if (in_array_ && (has_rows_ || !keys_.empty())) output_.text += has_rows_ ? "\n]\n" : "[]\n";
    return output_.flush();
  }

 private:
  Output& output_;
  bool in_array_;
  bool has_rows_ = false;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<RowSink> object_encoder(const EncoderOptions& options, Output& output) {
  return std::make_unique<ObjectEncoder>(options.format == Format::json, output);
}

}  // namespace querent::formats
