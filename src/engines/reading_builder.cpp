#include "engines/reading_builder.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.h"

namespace querent::engines {
namespace {

/// Engines type these figures as they please; a reading has plain numbers and booleans everywhere.
void normalise(RowSet& report) {
  for (size_t i = 0; i < report.columns.size(); ++i) {
    const std::string& name = report.columns[i].name;
    const bool is_flag = name == "unique" || name == "primary" || name == "readOnly" || name.starts_with("has");
    for (auto& row : report.rows) {
      RowSet::Value& value = row[i];
      if (is_flag && value.kind == ValueKind::integer)
        value = {ValueKind::boolean, value.bytes == "0" ? "false" : "true"};
      if (value.kind == ValueKind::binary) value = {ValueKind::text, printable(value.bytes, true)};
      if (value.kind != ValueKind::decimal) continue;
      value.kind = value.bytes.find('.') == std::string::npos ? ValueKind::integer : ValueKind::floating;
    }
  }
}

}  // namespace

Result<std::optional<RowSet>> ReadingBuilder::attempt(std::string_view sql, Figures figures) {
  auto report = rows_of(driver_, sql);
  if (!report) {
    if (report.error().code != Errc::rejected) return fail(report.error());
    unmeasured(figures, report.error().message);
    return std::nullopt;
  }
  return std::move(*report);
}

Result<> ReadingBuilder::rows(std::string_view sql) {
  reading_.rows = TRY(attempt(sql, {""}));
  return {};
}

Result<bool> ReadingBuilder::join(std::string_view sql, Figures figures) {
  if (!reading_.rows) return false;
  const std::optional<RowSet> report = TRY(attempt(sql, figures));
  if (!report) return false;
  const size_t key_size = report->columns.size() - figures.size();
  const auto key_of = [&](const RowSet& set, const auto& row) {
    std::string key;
    for (size_t i = 0; i < key_size; ++i) key.append(set.at(row, report->columns[i].name).bytes).push_back('\0');
    return key;
  };
  std::unordered_map<std::string, const std::vector<RowSet::Value>*> by_key;
  for (const auto& row : report->rows) by_key.emplace(key_of(*report, row), &row);

  RowSet& own = *reading_.rows;
  for (auto& row : own.rows) {
    const auto match = by_key.find(key_of(own, row));
    if (match != by_key.end()) row.insert(row.end(), match->second->begin() + key_size, match->second->end());
    row.resize(own.columns.size() + figures.size());
  }
  for (const std::string_view figure : figures) own.columns.push_back({.name = std::string(figure)});
  return true;
}

void ReadingBuilder::set(std::string_view figure, std::optional<double> value, std::string_view cause_if_absent) {
  if (!value || !std::isfinite(*value)) {
    unmeasured({figure}, cause_if_absent);
    return;
  }
  if (!reading_.rows) reading_.rows.emplace().rows.emplace_back();
  reading_.rows->columns.push_back({.name = std::string(figure)});
  const bool whole = *value == std::floor(*value);
  reading_.rows->rows.front().push_back(
      {whole ? ValueKind::integer : ValueKind::floating, fmt::format("{:.{}f}", *value, whole ? 0 : 4)});
}

void ReadingBuilder::unmeasured(Figures figures, std::string_view cause) {
  for (const std::string_view figure : figures)
    reading_.unmeasured.push_back({std::string(figure), std::string(cause)});
}

void ReadingBuilder::explain_nulls(std::string_view cause) {
  if (!reading_.rows || reading_.rows->rows.empty()) return;
  for (const ResultColumn& column : reading_.rows->columns) {
    const bool is_listed = std::ranges::count(reading_.unmeasured, column.name, &Unmeasured::figure) > 0;
    if (!is_listed && reading_.rows->at(reading_.rows->rows.front(), column.name).kind == ValueKind::null) {
      unmeasured({column.name}, cause);
    }
  }
}

Result<Reading> ReadingBuilder::take(Driver& driver, ReadingKind kind,
                                     const std::array<Reader, kReadings.size()>& readers) {
  ReadingBuilder builder(driver, kind);
  TRY(readers.at(static_cast<size_t>(kind))(driver, builder));
  if (builder.reading_.rows) normalise(*builder.reading_.rows);
  return std::move(builder.reading_);
}

}  // namespace querent::engines
