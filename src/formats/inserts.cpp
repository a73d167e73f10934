#include <algorithm>

#include "base/text.h"
#include "formats/encoders.h"
#include "formats/values.h"
#include "sql/quote.h"

namespace querent::formats {
namespace {

constexpr size_t kStatementBytes = size_t{512} << 10;
constexpr std::string_view kCharsetMark = " CHARACTER SET ";

// The file must mean the same on any server: backslashes escape, any stored date passes, and 0 is no request for a new
// id.
constexpr std::string_view kMysqlOpening =
    "SET NAMES utf8mb4;\nSET @querent_sql_mode = @@sql_mode, sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';\n";
constexpr std::string_view kMysqlClosing = "SET sql_mode = @querent_sql_mode;\n";

class InsertEncoder final : public RowSink {
 public:
  InsertEncoder(InsertTarget target, Output& output) : output_(output), target_(std::move(target)) {
    target_.server.sql_mode.clear();
    target_.server.standard_conforming_strings = true;
  }

  Result<> begin(std::span<const ResultColumn> columns) override {
    const std::vector<std::string> names = distinct_names(columns);
    std::vector<std::string> quoted;
    positions_.clear();
    charsets_.assign(columns.size(), "");
    for (size_t i = 0; i < names.size(); ++i) {
      const auto is_it = [&](const std::string& name) { return iequals(name, names[i]); };
      if (std::ranges::any_of(target_.generated_columns, is_it)) continue;
      positions_.push_back(i);
      if (const size_t at = columns[i].type.find(kCharsetMark); at != std::string::npos && engine() == Engine::mysql)
        charsets_[i] = columns[i].type.substr(at + kCharsetMark.size());
      quoted.push_back(sql::quote_name(names[i], target_.server));
    }
    head_ = fmt::format("INSERT INTO {} ({}){} VALUES\n", target_.table, join(quoted, ", "),
                        engine() == Engine::postgres ? " OVERRIDING SYSTEM VALUE" : "");
    if (engine() == Engine::mysql && !columns.empty()) output_.text += kMysqlOpening;
    return {};
  }

  Result<> row(std::span<const Cell> cells) override {
    std::string& text = output_.text;
    const size_t start = text.size();
    text += statement_bytes_ == 0 ? head_ : ",\n";
    text += '(';
    for (const size_t i : positions_) {
      if (i != positions_.front()) text += ", ";
      if (charsets_[i].empty() || cells[i].kind == ValueKind::null) {
        append_literal(text, cells[i]);
      } else {
        append_encoded(text, charsets_[i], cells[i].bytes);
      }
    }
    text += ')';
    statement_bytes_ += text.size() - start;
    if (statement_bytes_ > kStatementBytes) end_statement();
    return output_.flush_if_full();
  }

  Result<> end(const ResultSummary& /*summary*/) override {
    end_statement();
    if (engine() == Engine::mysql && !positions_.empty()) output_.text += kMysqlClosing;
    return output_.flush();
  }

 private:
  Engine engine() const { return target_.server.engine; }

  void end_statement() {
    if (std::exchange(statement_bytes_, 0) > 0) output_.text += ";\n";
  }

  void append_literal(std::string& text, const Cell& cell) const {
    const bool is_number = cell.kind == ValueKind::decimal || cell.kind == ValueKind::floating;
    if (cell.kind == ValueKind::null) {
      text += "NULL";
    } else if (cell.kind == ValueKind::binary) {
      append_binary(text, cell.bytes);
    } else if (is_number && !is_finite(cell.bytes) && engine() == Engine::sqlite) {
      text += cell.bytes.starts_with('-') ? "-9e999" : "9e999";
    } else if (cell.kind == ValueKind::text && engine() == Engine::sqlite &&
               cell.bytes.find('\0') != std::string_view::npos) {
      append_binary(text.append("CAST("), cell.bytes);
      text += " AS TEXT)";
    } else if (cell.kind == ValueKind::text ||
               (is_number && (engine() == Engine::postgres || engine() == Engine::duckdb))) {
      // Those two would read a bare number as a decimal first, and lose a negative zero or round twice.
      text += sql::quote_text(cell.bytes, target_.server);
    } else if (cell.kind == ValueKind::floating && cell.bytes == "-0") {
      // Without an exponent it is an integer, whose zero has no sign.
      text += "-0e0";
    } else {
      text += cell.bytes;
    }
  }

  /// MySQL's text in a character set of its own, byte for byte.
  void append_encoded(std::string& text, const std::string& charset, std::string_view bytes) const {
    text.append("_").append(charset) += ' ';
    if (std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~' && c != '\\' && c != '\''; })) {
      text.append("'").append(bytes) += '\'';
    } else {
      append_binary(text, bytes);
    }
  }

  void append_binary(std::string& text, std::string_view bytes) const {
    text += engine() == Engine::postgres ? "'\\x" : engine() == Engine::duckdb ? "from_hex('" : "X'";
    append_hex(text, bytes);
    text += engine() == Engine::duckdb ? "')" : "'";
  }

  Output& output_;
  InsertTarget target_;
  std::string head_;
  std::vector<size_t> positions_;
  /// By column; empty for UTF-8.
  std::vector<std::string> charsets_;
  size_t statement_bytes_ = 0;
};

}  // namespace

std::unique_ptr<RowSink> insert_encoder(const InsertTarget& target, Output& output) {
  return std::make_unique<InsertEncoder>(target, output);
}

}  // namespace querent::formats
