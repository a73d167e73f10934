#include "base/rows.h"

#include "base/text.h"

namespace querent {

Cell text_cell(std::string_view bytes) { return {is_utf8(bytes) ? ValueKind::text : ValueKind::binary, bytes}; }

const RowSet::Value& RowSet::at(const std::vector<Value>& row, std::string_view column) const {
  static const Value null;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name == column) return row.at(i);
  }
  return null;
}

Result<> RowSet::replay(RowSink& sink) const {
  TRY(sink.begin(columns));
  std::vector<Cell> cells;
  for (const auto& row : rows) {
    cells.clear();
    for (const Value& value : row) cells.push_back({value.kind, value.bytes});
    TRY(sink.row(cells));
  }
  return sink.end({.truncated = truncated});
}

Result<> RowCollector::begin(std::span<const ResultColumn> columns) {
  result_ = {.columns = {columns.begin(), columns.end()}};
  return {};
}

Result<> RowCollector::row(std::span<const Cell> cells) {
  auto& row = result_.rows.emplace_back();
  row.reserve(cells.size());
  for (const Cell& cell : cells) row.push_back({cell.kind, std::string(cell.bytes)});
  return {};
}

Result<> RowCollector::end(const ResultSummary& summary) {
  result_.truncated = summary.truncated;
  return {};
}

}  // namespace querent
