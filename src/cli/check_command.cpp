#include <algorithm>

#include "app/database.h"
#include "app/dump_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

using Unit = app::Database::Unit;
using Checker = std::function<Result<check::Report>(std::string_view text, Unit unit)>;

/// Of a long line, this many bytes are shown on each side of the place.
constexpr size_t kShownBytes = 100;

struct Arguments {
  std::optional<std::string> statement;
  std::string file;
  std::string batch;
  std::string dump;
};

Result<Checker> checker_for(Context& context, const std::string& dump) {
  if (dump.empty()) {
    const app::DatabasePtr database = TRY(context.database());
    const auto asked = Clock::now();
    TRY(database->schema().warm(Context::caller()));
    return [database, asked, caller = Context::caller()](std::string_view text, Unit unit) {
      return database->check(caller, text, asked, unit);
    };
  }
  if (context.login.names_a_database()) return fail(Errc::usage, "give either --db or --schema");
  const app::CatalogPtr catalog = TRY(app::read_dump_file(dump));
  for (const std::string& gap : catalog->contents().gaps) tell(fmt::format("querent: {}: {}", dump, gap));
  return [catalog](std::string_view text, Unit unit) {
    return unit == Unit::script ? check::check_script(text, *catalog) : check::check_statement(text, *catalog);
  };
}

std::string harmless(std::string_view text) {
  std::string flat(text);
  std::ranges::replace(flat, '\t', ' ');
  return printable(flat);
}

/// The finding's line, and under it a caret at the place.
std::string excerpt(const check::Finding& finding, std::string_view text, Style style) {
  std::string_view before = text.substr(0, finding.offset);
  const bool may_be_cut = before.size() > kShownBytes;
  if (may_be_cut) before.remove_prefix(before.size() - kShownBytes);
  const size_t line_start = before.rfind('\n') + 1;
  before.remove_prefix(line_start);
  while (!before.empty() && (before.front() & 0xC0) == 0x80) before.remove_prefix(1);
  std::string_view rest = text.substr(finding.offset, 2 * kShownBytes);
  rest = rest.substr(0, rest.find_first_of("\r\n"));

  const std::string lead = (may_be_cut && line_start == 0 ? "…" : "") + harmless(before);
  const size_t width =
      std::max<size_t>(display_width(harmless(shorten(rest.substr(0, finding.length), kShownBytes))), 1);
  const std::string mark = styled("^" + std::string(width - 1, '~'), style);
  return fmt::format("{:>5} | {}{}\n      | {}{}\n", finding.line, lead, harmless(shorten(rest, kShownBytes)),
                     std::string(display_width(lead), ' '), mark);
}

std::string message(const check::Finding& finding, bool is_error, std::string_view source, std::string_view text) {
  const Style style = is_error ? Style::red : Style::yellow;
  std::string lines =
      fmt::format("{}:{}:{}: {} {} [{}]\n", printable(source), finding.line, finding.column,
                  styled(is_error ? "error:" : "warning:", style), printable(finding.message), finding.kind);
  lines += excerpt(finding, text, style);
  if (!finding.suggestions.empty())
    lines += fmt::format("      = did you mean {}?\n", printable(join(finding.suggestions, " or ")));
  return lines;
}

std::string summary(const check::Report& report) {
  const auto count = [](size_t number, std::string_view noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
  };
  std::string line = report.findings.empty() ? "No findings" : count(report.findings.size(), "finding");
  if (!report.warnings.empty()) line += ", " + count(report.warnings.size(), "warning");
  line += report.read_only ? ". Read-only." : fmt::format(". Not read-only: {}.", report.not_read_only_reason);
  if (!report.checked) line += fmt::format(" Not fully checked: {}.", report.unchecked_reason);
  return printable(line) + "\n";
}

Result<> print_report(const check::Report& report, std::string_view source, std::string_view text) {
  for (const check::Finding& finding : report.findings) TRY(print(message(finding, true, source, text)));
  for (const check::Finding& warning : report.warnings) TRY(print(message(warning, false, source, text)));
  return print(summary(report));
}

Status run_check(Context& context, const Arguments& arguments) {
  const int inputs =
      int{arguments.statement.has_value()} + int{!arguments.file.empty()} + int{!arguments.batch.empty()};
  if (inputs != 1) return fail(Errc::usage, "give one of a statement, -f FILE and --batch FILE");
  const Checker checker = TRY(checker_for(context, arguments.dump));
  if (!arguments.batch.empty()) {
    TRY(answer_batch(arguments.batch, "sql", [&](std::string_view statement) -> Result<json::value> {
      return check::to_json(TRY(checker(statement, Unit::statement)));
    }));
    return 0;
  }
  const std::string text = arguments.statement ? *arguments.statement : TRY(read_input(arguments.file));
  const check::Report report = TRY(checker(text, arguments.statement ? Unit::statement : Unit::script));
  TRY(context.json ? print_json(check::to_json(report))
                   : print_report(report, arguments.statement ? "statement" : arguments.file, text));
  return report.findings.empty() ? 0 : 1;
}

}  // namespace

void add_check_command(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  commands.push_back({"check",
                      "Say what the server would reject in a statement, without sending it",
                      {{"SQL", "One statement", &arguments->statement},
                       {"-f,--file", "A script, or - for standard input", &arguments->file},
                       {"--batch", "JSON Lines, each with a statement in `sql`", &arguments->batch},
                       {"--schema", "A schema dump to use in place of a database", &arguments->dump}},
                      [arguments](Context& context) { return run_check(context, *arguments); }});
}

}  // namespace querent::cli
