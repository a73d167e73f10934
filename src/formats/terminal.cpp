#include <algorithm>

#include "base/text.h"
#include "formats/encoders.h"
#include "formats/values.h"

namespace querent::formats {
namespace {

/// Widths are settled on this many rows, so that a long result streams.
constexpr size_t kSampleRows = 1000;
constexpr size_t kSampleBytes = size_t{4} << 20;
/// One long value overflows its column rather than widening every row.
constexpr size_t kWidestColumn = 120;

std::string shown(const Cell& cell) {
  if (cell.kind == ValueKind::null) return "NULL";
  std::string text;
  append_plain(text, cell);
  return printable(text);
}

std::string padding(std::string_view text, size_t width) {
  std::string spaces(width - std::min(width, display_width(text)), ' ');
  return spaces;
}

class TableEncoder final : public RowSink {
 public:
  explicit TableEncoder(Output& output) : output_(output) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    widths_.assign(columns.size(), 0);
    is_number_.assign(columns.size(), false);
    sample_.clear();
    sample_bytes_ = 0;
    is_settled_ = columns.empty();
    std::vector<Cell> header;
    for (const ResultColumn& column : columns) header.push_back({ValueKind::text, column.name});
    return columns.empty() ? Result<>() : row(header);
  }

  Result<> row(std::span<const Cell> cells) override {
    Line line;
    for (const Cell& cell : cells) line.push_back(shown(cell));
    if (is_settled_) {
      print(line, true);
      return output_.flush_if_full();
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      widths_[i] = std::max(widths_[i], std::min(display_width(line[i]), kWidestColumn));
      if (cells[i].kind >= ValueKind::integer && cells[i].kind <= ValueKind::floating) is_number_[i] = true;
      sample_bytes_ += line[i].size();
    }
    sample_.push_back(std::move(line));
    if (sample_.size() > kSampleRows || sample_bytes_ > kSampleBytes) settle();
    return {};
  }

  Result<> end(const ResultSummary& /*summary*/) override {
    if (!is_settled_) settle();
    if (!widths_.empty()) rule("└", "┴", "┘");
    return output_.flush();
  }

 private:
  using Line = std::vector<std::string>;

  void settle() {
    is_settled_ = true;
    rule("┌", "┬", "┐");
    print(sample_.front(), false);
    rule("├", "┼", "┤");
    for (const Line& line : std::span(sample_).subspan(1)) print(line, true);
    sample_.clear();
  }

  void rule(std::string_view left, std::string_view middle, std::string_view right) {
    for (const size_t width : widths_) {
      output_.text += std::exchange(left, middle);
      for (size_t i = 0; i < width + 2; ++i) output_.text += "─";
    }
    output_.text.append(right) += '\n';
  }

  void print(const Line& line, bool aligns_numbers) {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string spaces = padding(line[i], widths_[i]);
      const bool to_right = aligns_numbers && is_number_[i];
      output_.text.append("│ ").append(to_right ? spaces : line[i]).append(to_right ? line[i] : spaces) += ' ';
    }
    output_.text += "│\n";
  }

  Output& output_;
  std::vector<size_t> widths_;
  std::vector<bool> is_number_;
  std::vector<Line> sample_;
  size_t sample_bytes_ = 0;
  bool is_settled_ = false;
};

class VerticalEncoder final : public RowSink {
 public:
  explicit VerticalEncoder(Output& output) : output_(output) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    labels_.clear();
    rows_ = 0;
    size_t width = 0;
    for (const ResultColumn& column : columns)
      width = std::max(width, display_width(labels_.emplace_back(printable(column.name))));
    for (std::string& label : labels_) label.insert(0, padding(label, width)) += ": ";
    return {};
  }

  Result<> row(std::span<const Cell> cells) override {
    output_.text += fmt::format("─── row {} ───\n", ++rows_);
    for (size_t i = 0; i < cells.size(); ++i) {
      const bool is_text = cells[i].kind == ValueKind::text;
      output_.text.append(labels_[i]).append(is_text ? printable(cells[i].bytes, true) : shown(cells[i])) += '\n';
    }
    return output_.flush_if_full();
  }

  Result<> end(const ResultSummary& /*summary*/) override { return output_.flush(); }

 private:
  Output& output_;
  std::vector<std::string> labels_;
  size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RowSink> table_encoder(Output& output) { return std::make_unique<TableEncoder>(output); }
std::unique_ptr<RowSink> vertical_encoder(Output& output) { return std::make_unique<VerticalEncoder>(output); }

}  // namespace querent::formats
