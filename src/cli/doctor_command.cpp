#include "base/text.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

using Finding = Result<std::string>;

Finding examine_home(Context& context) {
  const app::Home& home = TRY(context.app())->home;
  return fmt::format("configuration in {}, store in {}", home.paths.config.string(), home.paths.state.string());
}

Finding examine_connection(app::Database& database) {
  const json::value result = TRY(app::test_connection(database, Context::caller()));
  return fmt::format("{} at {}", text_of(member(result, "server")), database.name());
}

Finding examine_schema(app::Database& database) {
  const auto start = Clock::now();
  const catalog::Contents schema = TRY(database.gate().read_schema(Context::caller()));
  return fmt::format("{} tables and views, read in {} ms{}{}", schema.tables.size(), since(start).count(),
                     schema.gaps.empty() ? "" : "; ", join(schema.gaps, "; "));
}

Finding examine_profile(app::Database& database) {
  const Result<> profile = database.gate().require_profile(Context::caller());
  if (!profile && profile.error().code != Errc::engine_unsupported) return fail(profile.error());
  return profile ? "offered" : profile.error().message.substr(0, profile.error().message.find(":\n"));
}

Finding examine_model(Context& context, const app::AssistantOptions& options) {
  return TRY(app::Assistant::open(TRY(context.app())->home, options))->examine_model(Context::caller().stop);
}

Status examine(Context& context, const app::AssistantOptions& options) {
  json::array checks;
  std::string text;
  int status = 0;
  const auto note = [&](std::string_view name, const Finding& finding) {
    const std::string& detail = finding ? *finding : finding.error().message;
    checks.emplace_back(json::object{{"name", name}, {"ok", finding.has_value()}, {"detail", detail}});
    text += fmt::format("{} {:<10} {}\n", finding ? styled("ok    ", Style::green) : styled("failed", Style::red), name,
                        printable(detail));
    if (!finding && status == 0) status = exit_status(finding.error().code);
    return finding.has_value();
  };
  if (note("home", examine_home(context))) {
    if (context.names_a_database()) {
      const app::DatabasePtr database = TRY(context.database());
      if (note("database", examine_connection(*database))) {
        note("schema", examine_schema(*database));
        note("auto", examine_profile(*database));
      }
    }
    note("model", examine_model(context, options));
  }
  TRY(context.json ? print_json(json::object{{"ok", status == 0}, {"checks", checks}}) : print(text));
  return status;
}

}  // namespace

void add_doctor_command(Commands& commands) {
  const auto options = std::make_shared<app::AssistantOptions>();
  commands.push_back({"doctor", "Check the set-up, the model and, with --db, a database", model_options(*options),
                      [options](Context& context) { return examine(context, *options); }});
}

}  // namespace querent::cli
