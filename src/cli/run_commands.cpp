#include <unistd.h>

#include "app/export.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/run_output.h"
#include "cli/terminal.h"
#include "formats/json_results.h"
#include "system/files.h"

namespace querent::cli {
namespace {

struct Arguments {
  std::string sql;
  std::string file;
  std::string format;
  std::string output;
  std::string table;
  std::optional<double> timeout;
  bool unlimited = false;
  bool yes = false;
  bool raw = false;
};

/// A run that is ready to go.
struct Job {
  app::App* app;
  app::DatabasePtr database;
  app::EditorRequest request;

  static Result<Job> from(Context& context, Arguments& arguments, bool is_export) {
    if (arguments.sql.empty() == arguments.file.empty()) return fail(Errc::usage, "give either SQL or -f FILE");
    if (!arguments.file.empty()) arguments.sql = TRY(read_input(arguments.file));
    app::EditorRequest request{
        .sql = arguments.sql, .unlimited = arguments.unlimited, .confirmed = arguments.yes, .is_export = is_export};
    if (arguments.timeout) request.timeout = TRY(app::time_limit(*arguments.timeout));
    return Job{TRY(context.app()), TRY(context.database()), request};
  }

  app::RunOutcome run(RowSink& sink, bool may_ask) const {
    return run_asking_first(*app, database, request, sink, may_ask);
  }

  Result<formats::EncoderOptions> encoding(const Arguments& arguments, formats::Format format) const {
    formats::EncoderOptions options{.format = format, .raw = arguments.raw};
    if (format == formats::Format::sql)
      options.insert = TRY(app::insert_target(Context::caller(), database->schema(), request.sql, arguments.table));
    if (format == formats::Format::xlsx && arguments.output.empty() && is_terminal(STDOUT_FILENO)) {
      return fail(Errc::usage, "a workbook is not for a terminal; export it with -o FILE");
    }
    return options;
  }
};

Status conclude(const app::RunOutcome& outcome) {
  for (const std::string& notice : outcome.notices) tell("querent: " + notice);
  return outcome.error ? Status(fail(located_error(outcome))) : 0;
}

Status run_as_json(Job& job) {
  formats::Output output = standard_output();
  formats::JsonResults results(output);
  const app::RunOutcome outcome = job.run(results, false);
  results.finish(to_json(outcome));
  output.text += '\n';
  TRY(output.flush());
  if (!outcome.error) return 0;
  return interruption().stop_requested() ? 130 : exit_status(outcome.error->code);
}

Status run(Context& context, Arguments& arguments) {
  const formats::Format format =
      TRY(formats::format_named(arguments.format.empty() ? "table" : arguments.format)).format;
  Job job = TRY(Job::from(context, arguments, false));
  if (context.json) return run_as_json(job);
  job.request.is_for_replay = format == formats::Format::sql;
  formats::Output output = standard_output();
  const auto encoder = formats::make_encoder(TRY(job.encoding(arguments, format)), output);
  Narrator narrator(*encoder, format >= formats::Format::table, "Pass --unlimited, or write a LIMIT.", tell);
  return conclude(job.run(narrator, true));
}

Status export_rows(Context& context, Arguments& arguments) {
  const std::string ending = std::filesystem::path(arguments.output).extension();
  if (arguments.format.empty()) arguments.format = ending.size() > 1 ? ending.substr(1) : "csv";
  const formats::Format format = TRY(formats::format_named(arguments.format)).format;
  Job job = TRY(Job::from(context, arguments, true));
  job.request.is_for_replay = format == formats::Format::sql;
  std::error_code ignored;
  if (std::filesystem::equivalent(arguments.output, job.database->gate().target().address.database, ignored)) {
    return fail(Errc::usage, "the export would overwrite the database itself");
  }
  std::optional<system::PendingFile> file;
  if (!arguments.output.empty())
    file.emplace(TRY(system::PendingFile::create(arguments.output, system::Readers::anyone)));

  ProgressLine progress;
  size_t bytes = 0;
  formats::Output output =
      !file && is_terminal(STDOUT_FILENO) ? standard_output() : formats::Output([&](std::string_view block) {
        bytes += block.size();
        progress.show(-1, fmt::format("{:.1f} MB exported", static_cast<double>(bytes) / 1e6));
        return file ? file->write(block) : print(block);
      });
  const auto encoder = formats::make_encoder(TRY(job.encoding(arguments, format)), output);
  const app::RunOutcome outcome = job.run(*encoder, !context.json);
  progress.clear();
  TRY(conclude(outcome));
  if (!file) return 0;
  TRY(file->commit());
  if (context.json) TRY(print_json(json::object{{"file", arguments.output}, {"bytes", bytes}}));
  return 0;
}

std::vector<Option> with_common_options(Arguments& arguments, std::vector<Option> options) {
  options.insert(options.begin(),
                 {{"SQL", "What to run", &arguments.sql},
                  {"-f,--file", "Read it from a file, or from standard input for -", &arguments.file},
                  {"--timeout", "Seconds for each statement", &arguments.timeout},
                  {"-y,--yes", "Confirm writes", &arguments.yes},
                  {"--table", "The table that INSERT statements go into", &arguments.table},
                  {"--raw", "CSV and TSV without the guard against spreadsheet formulas", &arguments.raw}});
  return options;
}

}  // namespace

void add_run_commands(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  commands.push_back(
      {"run", "Run a statement or a script",
       with_common_options(*arguments,
                           {{"--unlimited", "Up to 100,000 rows, not 500", &arguments->unlimited},
                            {"--format", "table, vertical, csv, tsv, json, jsonl or sql", &arguments->format}}),
       [arguments](Context& context) { return run(context, *arguments); }});
  commands.push_back(
      {"export", "Stream a query's whole result",
       with_common_options(*arguments,
                           {{"--format", "csv, tsv, json, jsonl, sql or xlsx (default: by the file's name, or csv)",
                             &arguments->format},
                            {"-o,--output", "The file, which appears only once it is whole", &arguments->output}}),
       [arguments](Context& context) { return export_rows(context, *arguments); }});
}

}  // namespace querent::cli
