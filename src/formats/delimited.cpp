#include <algorithm>

#include "base/text.h"
#include "formats/encoders.h"
#include "formats/values.h"

namespace querent::formats {
namespace {

/// A spreadsheet looks past spaces, and past quotes in a file that does not escape them.
bool could_be_formula(std::string_view text, std::string_view overlooked) {
  const size_t start = text.find_first_not_of(overlooked);
  if (start == std::string_view::npos || std::string_view("=+-@\t\r\n").find(text[start]) == std::string_view::npos) {
    return false;
  }
  return !(text.starts_with('-') && is_finite(text) && parse_number<double>(text));
}

/// CSV: NULL is an empty field and the empty string is `""`. TSV: NULL is `\N`, with backslash escapes.
class DelimitedEncoder final : public RowSink {
 public:
  DelimitedEncoder(const EncoderOptions& options, Output& output)
      : output_(output), is_csv_(options.format == Format::csv), guards_(!options.raw) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    std::vector<Cell> header;
    for (const ResultColumn& column : columns) header.push_back({ValueKind::text, column.name});
    return header.empty() ? Result<>() : row(header);
  }

  Result<> row(std::span<const Cell> cells) override {
    std::string& text = output_.text;
    for (const Cell& cell : cells) {
      if (cell.kind == ValueKind::text) {
        is_csv_ ? append_csv(text, cell.bytes) : append_tsv(text, cell.bytes);
      } else if (cell.kind != ValueKind::null) {
        append_plain(text, cell);
      } else if (!is_csv_) {
        text += "\\N";
      }
      text += is_csv_ ? ',' : '\t';
    }
    if (!cells.empty()) text.back() = '\n';
    return output_.flush_if_full();
  }

  Result<> end(const ResultSummary& /*summary*/) override { return output_.flush(); }

 private:
  void append_csv(std::string& text, std::string_view value) const {
    // In some locales a spreadsheet splits at a semicolon or a tab, which would start a new, unguarded cell.
    const auto is_special = [](char c) { return c == '"' || c == ',' || c == ';' || (c >= '\t' && c <= '\r'); };
    const bool quoted = value.empty() || std::ranges::any_of(value, is_special);
    if (quoted) text += '"';
    if (guards_ && could_be_formula(value, " ")) text += '\'';
    for (size_t quote = 0; quoted && (quote = value.find('"')) != std::string_view::npos;
         value.remove_prefix(quote + 1)) {
      text.append(value.substr(0, quote + 1)) += '"';
    }
    text += value;
    if (quoted) text += '"';
  }

  void append_tsv(std::string& text, std::string_view value) const {
    if (guards_ && could_be_formula(value, " \"")) text += '\'';
    for (const char c : value) {
      switch (c) {
        case '\t': text += "\\t"; break;
        case '\n': text += "\\n"; break;
        case '\r': text += "\\r"; break;
        case '\0': text += "\\0"; break;
        case '\\': text += "\\\\"; break;
        default: text += c;
      }
    }
  }

  Output& output_;
  bool is_csv_;
  bool guards_;
};

}  // namespace

std::unique_ptr<RowSink> delimited_encoder(const EncoderOptions& options, Output& output) {
  return std::make_unique<DelimitedEncoder>(options, output);
}

}  // namespace querent::formats
