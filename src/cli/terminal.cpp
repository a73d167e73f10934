#include "cli/terminal.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/text.h"
#include "cli/interrupt.h"
#include "formats/encoder.h"
#include "system/files.h"

namespace querent::cli {
namespace {

constexpr Milliseconds kRedraw{100};
constexpr size_t kBarWidth = 24;

void write_error_stream(std::string_view text) { std::ignore = system::write_all(STDERR_FILENO, text, "stderr"); }

}  // namespace

Result<> print(std::string_view text) { return system::write_all(STDOUT_FILENO, text, "the output"); }

Result<> print_json(const json::value& value) {
  formats::Output output = standard_output();
  output.text = to_text(value) + '\n';
  return output.flush();
}

Result<> print_table(const RowSet& rows) {
  formats::Output output(print);
  return rows.replay(*formats::make_encoder({}, output));
}

Result<> print_table(const json::array& objects, const std::vector<std::string>& keys) {
  RowSet table;
  for (const std::string& key : keys) table.columns.push_back({.name = key});
  for (const json::value& object : objects) {
    auto& row = table.rows.emplace_back();
    for (const std::string& key : keys) {
      const json::value& value = member(object, key);
      std::string text = value.is_string() || value.is_null() ? shorten(text_of(value), 100) : to_text(value);
      if (value.is_double()) text = fmt::format("{}", value.get_double());
      row.push_back({value.is_number() ? ValueKind::integer : ValueKind::text, std::move(text)});
    }
  }
  return print_table(table);
}

void tell(std::string_view message) { write_error_stream(printable(message, true) + '\n'); }

formats::Output standard_output() {
  if (!is_terminal(STDOUT_FILENO)) return formats::Output(print);
  return formats::Output([](std::string_view text) { return print(printable(text, true)); });
}

bool is_terminal(int fd) { return isatty(fd) == 1; }

std::string styled(std::string_view text, Style style) {
  const char* no_color = std::getenv("NO_COLOR");
  if (!is_terminal(STDOUT_FILENO) || (no_color != nullptr && *no_color != '\0')) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

void ProgressLine::show(double fraction, std::string_view text) {
  if (since(shown_) < kRedraw) return;
  shown_ = Clock::now();
  if (!is_terminal(STDERR_FILENO)) return;
  std::string bar;
  for (size_t i = 0; i < kBarWidth; ++i) {
    const bool is_lit = fraction < 0 ? (i + kBarWidth - updates_ % kBarWidth) % kBarWidth < 6
                                     : static_cast<double>(i) < fraction * kBarWidth;
    bar += is_lit ? "█" : "░";
  }
  ++updates_;
  write_error_stream(fmt::format("\r{} {}\x1b[K", bar, shorten(printable(text), 52)));
}

void ProgressLine::clear() {
  if (std::exchange(updates_, 0) > 0) write_error_stream("\r\x1b[K");
}

std::optional<bool> confirm(std::string_view question) {
  if (!is_terminal(STDIN_FILENO) || !is_terminal(STDERR_FILENO)) return std::nullopt;
  const ExitOnInterrupt waiting;
  write_error_stream(printable(question, true) + " [y/N] ");
  std::string answer;
  std::getline(std::cin, answer);
  return iequals(trim(answer), "y") || iequals(trim(answer), "yes");
}

Result<std::string> read_input(const std::string& path) {
  const ExitOnInterrupt waiting;
  return system::read_text_file(path);
}

Result<> answer_batch(const std::string& path, std::string_view key,
                      const std::function<Result<json::value>(std::string_view)>& answer) {
  const std::string text = TRY(read_input(path));
  const std::stop_token stop = interruption();
  formats::Output output = standard_output();
  size_t number = 0;
  auto flushed = Clock::now();
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const auto reply = [&]() -> Result<json::value> {
      const auto item = parse_json(without_bom(line));
      if (!item) return fail(Errc::usage, "line {} is {}", number, item.error().message);
      if (!member(*item, key).is_string()) return fail(Errc::usage, "line {} has no string \"{}\"", number, key);
      return answer(text_of(member(*item, key)));
    }();
    if (stop.stop_requested()) break;
    output.text += to_text(reply ? *reply : json::object{{"error", to_json(reply.error())}}) + '\n';
    if (since(flushed) < kRedraw) continue;
    TRY(output.flush());
    flushed = Clock::now();
  }
  TRY(output.flush());
  if (stop.stop_requested()) return fail(Errc::cancelled, "interrupted at line {}", number);
  return {};
}

}  // namespace querent::cli
