#include "app/operate.h"

#include "app/observations.h"
#include "base/text.h"
#include "formats/values.h"
#include "sql/redact.h"

namespace querent::app {
namespace {

void blank_passwords(RowSet& rows, Engine engine) {
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    if (rows.columns[i].name != "statement") continue;
    for (auto& row : rows.rows) row[i].bytes = sql::without_passwords(row[i].bytes, {.engine = engine});
  }
}

}  // namespace

Result<Reading> take_reading(const Caller& caller, Database& database, ReadingKind kind) {
  auto reading = database.gate().take_reading(caller, kind);
  if (reading && reading->rows) blank_passwords(*reading->rows, database.engine());
  if (reading || (reading.error().code != Errc::rejected && reading.error().code != Errc::timeout)) return reading;
  return Reading{.kind = kind, .unmeasured = {{.cause = reading.error().message}}};
}

Result<std::vector<Reading>> take_readings(const Caller& caller, Database& database) {
  std::vector<Reading> readings;
  readings.reserve(kReadings.size());
  for (const ReadingName& each : kReadings) readings.push_back(TRY(take_reading(caller, database, each.kind)));
  return readings;
}

json::value to_json(const Reading& reading) {
  if (!reading.rows) return nullptr;
  json::array rows = json_array(reading.rows->rows, [&](const auto& row) {
    json::object figures;
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].kind != ValueKind::null) figures[reading.rows->columns[i].name] = formats::to_json(row[i]);
    }
    return figures;
  });
  return reading.kind == ReadingKind::health && !rows.empty() ? rows.front() : json::value(std::move(rows));
}

json::object operate_report(std::span<const Reading> readings) {
  json::object measured;
  json::array unmeasured;
  for (const Reading& reading : readings) {
    const std::string_view key = names(reading.kind).key;
    if (reading.rows) measured[key] = to_json(reading);
    for (const Unmeasured& gap : reading.unmeasured) {
      json::object entry{{"reading", key}, {"cause", gap.cause}};
      if (!gap.figure.empty()) entry["figure"] = gap.figure;
      unmeasured.emplace_back(std::move(entry));
    }
  }
  json::array observations;
  std::vector<std::string> lines;
  for (const Observation& each : observe(readings)) {
    observations.emplace_back(
        json::object{{"rule", each.rule}, {"reading", names(each.reading).key}, {"message", each.message}});
    lines.push_back("- " + each.message);
  }
  json::object report{{"report", lines.empty() ? "Nothing stands out in what was measured." : join(lines, "\n")}};
  report["readings"] = std::move(measured);
  report["unmeasured"] = std::move(unmeasured);
  report["observations"] = std::move(observations);
  return report;
}

}  // namespace querent::app
