#include "base/text.h"
#include "cli/generate_command.h"
#include "cli/options.h"

namespace querent::cli {
namespace {

constexpr std::string_view kHead = ".TH QUERENT 1 \"\" \"querent " QUERENT_VERSION R"(" "User Commands"
.SH NAME
querent \- SQL assistant and database studio, MySQL first
.SH SYNOPSIS
.B querent
.I command
.RI [ options ]
.SH DESCRIPTION
Querent drafts SQL from a question, checks the draft against the real schema, and runs it only when you do.
It speaks to MySQL, MariaDB, PostgreSQL, SQLite and DuckDB.
Results go to standard output, and messages to standard error.
.SH COMMANDS
)";

constexpr std::string_view kTail = R"(.SH ENVIRONMENT
.TP
.B QUERENT_DB
The database, where no option names one.
.TP
.B QUERENT_HOME
One folder for configuration and state, in place of the XDG folders.
.TP
.B QUERENT_TOKEN
The server's bearer token.
.TP
.BR QUERENT_PROVIDER ", " QUERENT_MODEL ", " QUERENT_MODEL_URL ", " QUERENT_MODEL_KEY
The model. Without them, an open model is fetched and run on this machine.
.SH FILES
.TP
.I ~/.config/querent
config.toml and knowledge.toml.
.TP
.I ~/.local/state/querent
Saved connections and their secrets, the history and the audit log.
.SH EXIT STATUS
0 done; 1 findings, no statement, or rejected by the engine; 2 usage; 3 refused by policy;
4 database or model out of reach; 130 interrupted.
.SH SEE ALSO
The manual, in share/doc/querent under the installation's prefix.
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  return escaped;
}

std::string entry(const Option& option) {
  std::vector<std::string> names;
  for (const std::string_view name : split(option.names, ',')) names.push_back("\\fB" + roff(name) + "\\fR");
  const bool takes_value = option.names.starts_with('-') && !std::holds_alternative<bool*>(option.value);
  return fmt::format(".TP\n{}{}\n{}\n", join(names, ", "), takes_value ? " \\fIvalue\\fR" : "", roff(option.help));
}

}  // namespace

std::string manual_page(const Commands& commands) {
  std::string page(kHead);
  std::vector<std::string> with_database;
  for (const Command& command : commands) {
    if (!command.run) continue;
    page += fmt::format(".SS querent {}\n{}.\n", roff(command.name), roff(command.summary));
    for (const Option& option : command.options) page += entry(option);
    if (command.uses_database) with_database.push_back(command.name);
  }
  Context unused;
  std::string unused_file;
  page += ".SH COMMON OPTIONS\n" + entry(json_option(unused));
  page += fmt::format(".SH DATABASE OPTIONS\nFor {}.\n", roff(join(with_database, ", ")));
  for (const Option& option : database_options(unused, unused_file)) page += entry(option);
  return page.append(kTail);
}

}  // namespace querent::cli
