#include "formats/json_results.h"

#include "formats/values.h"

namespace querent::formats {

Result<> JsonResults::begin(std::span<const ResultColumn> columns) {
  std::string& text = output_.text;
  if (std::exchange(has_results_, true)) text += ',';
  text += R"({"columns":[)";
  for (const ResultColumn& column : columns) {
    text += &column == columns.data() ? R"({"name":)" : R"(,{"name":)";
    append_json_string(text, column.name);
    append_json_string(text += R"(,"type":)", column.type);
    text += '}';
  }
  text += R"(],"rows":[)";
  in_result_ = true;
  has_rows_ = false;
  return {};
}

Result<> JsonResults::row(std::span<const Cell> cells) {
  std::string& text = output_.text;
  if (std::exchange(has_rows_, true)) text += ',';
  text += '[';
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) text += ',';
    append_json(text, cell);
  }
  text += ']';
  return output_.flush_if_full();
}

Result<> JsonResults::end(const ResultSummary& summary) {
  close_result(summary);
  return output_.flush_if_full();
}

void JsonResults::finish(const json::object& rest) {
  if (in_result_) close_result({.truncated = true});
  output_.text += rest.empty() ? "]}" : "]," + to_text(rest).substr(1);
}

void JsonResults::close_result(const ResultSummary& summary) {
  in_result_ = false;
  output_.text += fmt::format(R"(],"truncated":{},"affectedRows":{}}})", summary.truncated,
                              summary.affected_rows ? std::to_string(*summary.affected_rows) : "null");
}

}  // namespace querent::formats
