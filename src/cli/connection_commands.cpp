#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

struct Arguments {
  app::NewConnection connection;
  std::string url;
};

Status add(Context& context, Arguments& arguments) {
  if (!arguments.url.empty()) context.login.db = arguments.url;
  if (!context.login.names_a_database()) return fail(Errc::usage, "give the database's URL after the name");
  TRY(context.read_password());
  arguments.connection.login = context.login;
  auto& connections = TRY(context.app())->connections;
  const auto is_read_only_now = [&](const json::value& saved) {
    return text_of(member(saved, "id")) == arguments.connection.name && is_true(member(saved, "readOnly"));
  };
  // Giving it another password or an agent account must not open it to writes.
  const bool stays_read_only = !context.login.read_only && !arguments.connection.allow_writes &&
                               std::ranges::any_of(TRY(connections.list()), is_read_only_now);
  if (stays_read_only) arguments.connection.login.read_only = true;
  const json::object added = TRY(connections.add(arguments.connection));
  if (stays_read_only) tell("It stays read-only. To change that, remove it first.");
  if (context.json) TRY(print_json(added));
  if (!context.json) tell(fmt::format("Saved. Use it with --db {}", arguments.connection.name));
  return 0;
}

Status list(Context& context) {
  const json::array connections = TRY(TRY(context.app())->connections.list());
  if (context.json) {
    TRY(print_json(json::object{{"connections", connections}}));
  } else if (connections.empty()) {
    tell("No connection is saved. Add one: querent connections add NAME URL");
  } else {
    TRY(print_table(connections, {"id", "url", "readOnly", "allowWrites", "hasAgentAccount"}));
  }
  return 0;
}

Result<app::DatabasePtr> named_database(Context& context, const Arguments& arguments) {
  if (!arguments.url.empty()) context.login.db = arguments.url;
  return context.database();
}

Status test(Context& context, const Arguments& arguments) {
  const app::DatabasePtr database = TRY(named_database(context, arguments));
  const json::value result = TRY(app::test_connection(*database, Context::caller()));
  if (database->gate().target().agent) TRY(database->gate().require_profile(Context::caller()));
  TRY(context.json ? print_json(result) : print(fmt::format("Connected to {}.\n", text_of(member(result, "server")))));
  return 0;
}

Status print_agent_sql(Context& context, const Arguments& arguments) {
  const std::string sql = TRY(named_database(context, arguments))->gate().agent_account_sql();
  if (sql.empty()) return fail(Errc::usage, "this engine needs no agent account: its file is opened read-only");
  TRY(context.json ? print_json(json::object{{"sql", sql}}) : print(printable(sql, true)));
  if (!context.json) tell("Nothing was run. Once the account exists, add it to the connection with --agent-url.");
  return 0;
}

Status remove(Context& context, const Arguments& arguments) {
  TRY(TRY(context.app())->connections.remove(arguments.connection.name));
  if (context.json) TRY(print_json(json::object{{"removed", arguments.connection.name}}));
  return 0;
}

Status list_engines(Context& context) {
  const json::value engines = app::list_engines();
  std::string text;
  for (const json::value& engine : items_of(member(engines, "engines"))) {
    const std::string_view refusal = text_of(member(engine, "autoRefusal"));
    text += fmt::format("{:<9} plan: yes  operate: yes  auto: {}\n", text_of(member(engine, "type")),
                        refusal.empty() ? "yes" : fmt::format("no. {}", refusal));
  }
  TRY(context.json ? print_json(engines) : print(text));
  return 0;
}

}  // namespace

void add_connection_commands(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  const auto with_arguments = [arguments](auto run) {
    return [=](Context& context) { return run(context, *arguments); };
  };
  const Option name{"NAME", "The connection's name", &arguments->connection.name, true};
  const Option which{"CONNECTION", "A saved connection's name, or a URL", &arguments->url};
  commands.push_back({"connections", "Save, list, test and remove connections"});
  commands.push_back({"connections add",
                      "Save a connection; its password goes into a file that only you can read",
                      {name,
                       {"URL", "The database", &arguments->url},
                       {"--allow-writes", "Run writes without asking first", &arguments->connection.allow_writes},
                       {"--replace", "Replace a connection of that name", &arguments->connection.replace}},
                      with_arguments(add)});
  commands.push_back({"connections list", "List the saved connections", {}, list, false});
  commands.push_back(
      {"connections test", "Connect, and prove the agent account if there is one", {which}, with_arguments(test)});
  commands.push_back({"connections agent-sql",
                      "Print the SQL that makes an account for AUTO mode",
                      {which},
                      with_arguments(print_agent_sql)});
  commands.push_back(
      {"connections remove", "Forget a connection and its passwords", {name}, with_arguments(remove), false});
  commands.push_back({"engines", "List the engines, and the modes that each offers", {}, list_engines, false});
}

}  // namespace querent::cli
