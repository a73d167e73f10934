#include <xlsxwriter.h>

#include <array>
#include <cstdio>

#include "base/text.h"
#include "formats/encoders.h"
#include "formats/values.h"

namespace querent::formats {
namespace {

/// A spreadsheet keeps no more digits of a number.
constexpr size_t kExactDigits = 15;

std::optional<double> exact_number(const Cell& cell) {
  if (cell.kind < ValueKind::integer || cell.kind > ValueKind::floating || !is_finite(cell.bytes)) return std::nullopt;
  if (cell.kind != ValueKind::floating) {
    std::string digits(
        cell.bytes.substr(0, cell.kind == ValueKind::decimal && cell.bytes.find('.') != std::string_view::npos
                                 ? cell.bytes.find_last_not_of('0') + 1
                                 : cell.bytes.size()));
    std::erase_if(digits, [](char c) { return c == '.' || c == '-'; });
    if (digits.erase(0, digits.find_first_not_of('0')).size() > kExactDigits) return std::nullopt;
  }
  return parse_number<double>(cell.bytes);
}

/// The format writes a character as `_xHHHH_`, so text that looks like that is escaped too, as is what XML cannot hold.
std::string escaped(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      result += rest[2] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
      i += 2;
    } else if (rest.starts_with("_x") && rest.size() > 6 && rest[6] == '_') {
      result += "_x005F_";
    } else {
      result += text[i] == '\0' ? "_x0000_" : rest.substr(0, 1);
    }
  }
  return result;
}

/// The library spools rows to disk and zips them at the end, so the workbook goes out through a nameless file.
class XlsxEncoder final : public RowSink {
 public:
  explicit XlsxEncoder(Output& output) : output_(output) {}

  Result<> begin(std::span<const ResultColumn> columns) override {
    if (columns.empty()) return {};
    if (file_) return fail(Errc::usage, "an XLSX export takes one result");
    file_.reset(std::tmpfile());
    if (!file_) return fail(Errc::storage, "cannot make a temporary file for the workbook");
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .use_zip64 = LXW_FALSE};
    workbook_.reset(workbook_new_opt(fmt::format("/proc/self/fd/{}", fileno(file_.get())).c_str(), &options));
    sheet_ = workbook_ ? workbook_add_worksheet(workbook_.get(), "Result") : nullptr;
    if (sheet_ == nullptr) return fail(Errc::storage, "cannot make a temporary file for the sheet");
    worksheet_freeze_panes(sheet_, 1, 0);
    std::vector<Cell> header;
    for (const ResultColumn& column : columns) header.push_back({ValueKind::text, column.name});
    return row(header);
  }

  Result<> row(std::span<const Cell> cells) override {
    if (row_ >= LXW_ROW_MAX || cells.size() > LXW_COL_MAX) {
      return fail(Errc::too_large, "a sheet holds {} rows below its header and {} columns; export as CSV instead",
                  LXW_ROW_MAX - 1, LXW_COL_MAX);
    }
    for (size_t column = 0; column < cells.size(); ++column) {
      if (const lxw_error error = write(static_cast<lxw_col_t>(column), cells[column]); error != LXW_NO_ERROR) {
        return fail(Errc::too_large, "row {}, column {} does not fit a sheet: {} Export as CSV instead", row_,
                    column + 1, lxw_strerror(error));
      }
    }
    ++row_;
    return {};
  }

  Result<> end(const ResultSummary& /*summary*/) override {
    if (!workbook_) return {};
    if (const lxw_error error = workbook_close(workbook_.release()); error != LXW_NO_ERROR) {
      return fail(Errc::storage, "cannot write the workbook: {}", lxw_strerror(error));
    }
    std::array<char, 65536> block;
    while (const size_t size = std::fread(block.data(), 1, block.size(), file_.get())) {
      output_.text.append(block.data(), size);
      TRY(output_.flush());
    }
    return {};
  }

 private:
  lxw_error write(lxw_col_t column, const Cell& cell) {
    if (cell.kind == ValueKind::null) return LXW_NO_ERROR;
    if (cell.kind == ValueKind::boolean)
      return worksheet_write_boolean(sheet_, row_, column, cell.bytes == "true" ? 1 : 0, nullptr);
    if (const auto number = exact_number(cell)) return worksheet_write_number(sheet_, row_, column, *number, nullptr);
    std::string text;
    append_plain(text, cell);
    if (!text.empty()) return worksheet_write_string(sheet_, row_, column, escaped(text).c_str(), nullptr);
    // The library writes no cell for an empty string, which would make it a NULL; so we empty one that it has made.
    const lxw_error error = worksheet_write_string(sheet_, row_, column, "x", nullptr);
    if (error == LXW_NO_ERROR) sheet_->array[column]->u.string[0] = '\0';
    return error;
  }

  Output& output_;
  std::unique_ptr<FILE, decltype(&std::fclose)> file_{nullptr, std::fclose};
  /// Closing is the only way to make the library let go of its spool file.
  std::unique_ptr<lxw_workbook, decltype(&workbook_close)> workbook_{nullptr, workbook_close};
  lxw_worksheet* sheet_ = nullptr;
  lxw_row_t row_ = 0;
};

}  // namespace

std::unique_ptr<RowSink> xlsx_encoder(Output& output) { return std::make_unique<XlsxEncoder>(output); }

}  // namespace querent::formats
