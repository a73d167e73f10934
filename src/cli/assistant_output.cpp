#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/assistant_commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

constexpr size_t kRowsShown = 20;
constexpr size_t kCellBytes = 300;

std::string field(const json::value& object, std::string_view key, bool keep_lines = false) {
  return printable(text_of(member(object, key)), keep_lines);
}

std::string finding_line(const json::value& finding, std::string_view label, Style style) {
  std::vector<std::string> suggestions;
  for (const auto& name : items_of(member(finding, "suggestions"))) suggestions.push_back(printable(text_of(name)));
  const auto place =
      fmt::format("line {}, column {}: ", to_text(member(finding, "line")), to_text(member(finding, "column")));
  const bool is_of_whole = text_of(member(finding, "kind")) == "mended";
  return fmt::format("{} {}{}{}\n", styled(label, style), is_of_whole ? "" : place, field(finding, "message"),
                     suggestions.empty() ? "" : " (did you mean " + join(suggestions, ", ") + "?)");
}

std::string markings_of(const json::value& answer) {
  std::string text;
  const auto mark = [&](bool applies, std::string_view label, Style style, std::string_view reason) {
    if (applies) text += fmt::format("{} {}\n", styled(label, style), field(answer, reason));
  };
  const auto lacks = [&](std::string_view quality) { return !is_true(member(answer, quality)); };
  mark(lacks("grounded"), "UNGROUNDED:", Style::yellow, "ungroundedReason");
  if (!member(answer, "statement").is_string()) {
    return text + styled("No statement. ", Style::yellow) + field(answer, "explanation", true) + "\n";
  }
  mark(lacks("readOnly"), "NOT READ-ONLY:", Style::red, "notReadOnlyReason");
  mark(lacks("checked"), "UNCHECKED:", Style::yellow, "uncheckedReason");
  for (const auto& finding : items_of(member(answer, "findings")))
    text += finding_line(finding, "WILL BE REJECTED:", Style::red);
  if (text.empty()) text = styled("Read-only. Checked against the schema.", Style::green) + " Nothing was run.\n";
  for (const auto& warning : items_of(member(answer, "warnings")))
    text += finding_line(warning, "Warning:", Style::yellow);
  mark(member(answer, "assumption").is_string(), "Assumption:", Style::bold, "assumption");
  return text;
}

Result<> print_draft(const json::value& answer) {
  TRY(print(markings_of(answer)));
  if (!member(answer, "statement").is_string()) return {};
  const auto statement = field(answer, "statement", true);
  const auto explanation = field(answer, "explanation", true);
  return print(fmt::format("\n{}\n{}", fenced(statement, text_of(member(answer, "type"))),
                           explanation.empty() ? "" : "\n" + explanation + "\n"));
}

Result<> print_result(const json::value& result) {
  if (!member(result, "columns").is_array())
    return print(printable(shorten(to_text(result), kRowsShown * kCellBytes)) + "\n");
  RowSet table;
  for (const auto& column : items_of(member(result, "columns")))
    table.columns.push_back({std::string(text_of(member(column, "name")))});
  const auto& rows = items_of(member(result, "rows"));
  for (const auto& row : std::span(rows.data(), std::min(rows.size(), kRowsShown))) {
    auto& cells = table.rows.emplace_back();
    for (const auto& cell : items_of(row)) {
      const auto text = cell.is_string()   ? std::string(text_of(cell))
                        : cell.is_double() ? fmt::format("{}", cell.get_double())
                                           : to_text(cell);
      cells.push_back({cell.is_null() ? ValueKind::null : ValueKind::text, shorten(text, kCellBytes)});
    }
  }
  TRY(print_table(table));
  const bool cut = rows.size() > kRowsShown || is_true(member(result, "truncated"));
  return print(cut ? "(only the first rows)\n" : "");
}

Result<> print_report(const json::value& answer) {
  const auto report = field(answer, "report", true);
  TRY(print(report + "\n"));
  const bool partial = text_of(member(answer, "status")) == "partial";
  for (const auto& piece : items_of(member(answer, "evidence"))) {
    const auto id = field(piece, "id");
    if (!partial && report.find(id + "]") == std::string::npos && report.find(id + ",") == std::string::npos) continue;
    TRY(print(fmt::format("\n{} {} {}\n", styled("[" + id + "]", Style::bold), field(piece, "tool"),
                          field(piece, "argument", true))));
    TRY(print_result(member(piece, "result")));
  }
  return {};
}

Result<> print_reading(std::string_view name, const json::value& reading) {
  TRY(print(styled(name, Style::bold) + "\n"));
  json::array rows = items_of(reading);
  if (const auto* figures = reading.if_object()) {
    for (const auto& [figure, value] : *figures) rows.push_back(json::object{{"figure", figure}, {"value", value}});
  }
  const size_t left_out = reading.is_array() ? rows.size() - std::min(rows.size(), kRowsShown) : 0;
  rows.resize(rows.size() - left_out);
  std::vector<std::string> keys;
  for (auto& row : rows) {
    for (auto& entry : row.as_object()) {
      if (std::ranges::count(keys, std::string_view(entry.key())) == 0) keys.emplace_back(entry.key());
      if (entry.value().is_string()) entry.value() = shorten(text_of(entry.value()), kCellBytes / 3);
    }
  }
  TRY(rows.empty() ? print("(none)\n") : print_table(rows, keys));
  return print(left_out == 0 ? "\n" : fmt::format("({} more with --json)\n\n", left_out));
}

}  // namespace

Notify terminal_notify() {
  return [line = std::make_shared<ProgressLine>(), told = std::make_shared<uint64_t>(0)](const Progress& progress) {
    if (progress.total == 0) {
      line->clear();
      return tell(progress.message);
    }
    const uint64_t percent = progress.done * 100 / progress.total;
    const auto text =
        fmt::format("{}: {} %{}", progress.message, percent,
                    progress.total < 1'000'000 ? "" : fmt::format(" of {} MB", progress.total / 1'000'000));
    if (progress.done >= progress.total) {
      line->clear();
    } else if (is_terminal(STDERR_FILENO)) {
      line->show(static_cast<double>(percent) / 100, text);
    } else if (std::exchange(*told, percent / 20 + 1) != percent / 20 + 1) {
      tell(text);
    }
  };
}

Result<> print_answer(const json::object& answer) {
  return answer.contains("report") ? print_report(answer) : print_draft(answer);
}

Result<> print_readings(const json::object& report) {
  for (const auto& [name, reading] : report.at("readings").as_object()) {
    if (!reading.is_null()) TRY(print_reading(name, reading));
  }
  for (const auto& gap : items_of(report.at("unmeasured"))) {
    const auto figure = field(gap, "figure");
    TRY(print(fmt::format("Unmeasured: {}{}: {}\n", field(gap, "reading"), figure.empty() ? "" : "." + figure,
                          field(gap, "cause"))));
  }
  return print(fmt::format("\n{}\n{}\n", styled("What stands out", Style::bold),
                           printable(trim(text_of(report.at("report"))), true)));
}

}  // namespace querent::cli
