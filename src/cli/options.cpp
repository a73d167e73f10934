#include "cli/options.h"

#include <algorithm>

namespace querent::cli {

Option json_option(Context& context) { return {"--json", "Print one JSON value", &context.json}; }

std::vector<Option> database_options(Context& context, std::string& defaults_file) {
  app::Login& login = context.login;
  return {{"--db", "A database URL, or the name of a saved connection (default: $QUERENT_DB)", &login.db},
          {"-h,--host", "MySQL's host, in place of a URL", &login.host},
          {"-P,--port", "Its port", &login.port},
          {"-u,--user", "The account", &login.user},
          {"-p,--ask-password", "Prompt for the password", &context.asks_password},
          {"-S,--socket", "Its socket", &login.socket},
          {"-D,--database", "The database", &login.database},
          {"--password-command", "A command that prints the password", &login.password_command},
          {"--login-path", "A group of ~/.my.cnf, or a login path of mysql_config_editor", &login.option_files.group},
          {"--defaults-file", "Read this file in place of ~/.my.cnf", &defaults_file},
          {"--ssh", "Tunnel through [USER@]HOST[:PORT]", &login.ssh},
          {"--agent-url", "A read-only account for AUTO mode, as a URL", &login.agent_url},
          {"--read-only", "Refuse writes, and set the connection read-only", &login.read_only}};
}

std::vector<Option> database_options_of(const Command& command, Context& context, std::string& defaults_file) {
  if (!command.uses_database) return {};
  std::vector<Option> options = database_options(context, defaults_file);
  // `serve --port` is the port to listen on.
  if (std::ranges::count(command.options, "--port", &Option::names) > 0) {
    std::ranges::find(options, "-P,--port", &Option::names)->names = "-P";
  }
  return options;
}

}  // namespace querent::cli
