#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "app/app.h"

namespace querent::cli {

/// One option or argument. Commands describe theirs as data, so that only one file compiles the option parser.
struct Option {
  /// "-f,--file" for an option; a bare upper-case word for an argument.
  std::string names;
  std::string help;
  /// A bool is a flag. A vector takes the remaining arguments, or a repeated option.
  std::variant<bool*, std::string*, int*, std::optional<std::string>*, std::optional<int>*, std::optional<double>*,
               std::vector<std::string>*>
      value;
  bool required = false;
};

class Context;

/// The exit status, or the error that decides it.
using Status = Result<int>;

struct Command {
  /// "run", or "connections add".
  std::string name;
  std::string summary;
  /// They point into state that `run` keeps alive.
  std::vector<Option> options;
  /// Absent for a word that only groups other commands.
  std::function<Status(Context&)> run;
  /// Whether it takes --db and the options that go with it.
  bool uses_database = true;
};

/// What every command is given.
class Context {
 public:
  /// --json
  bool json = false;
  app::Login login;
  /// -p
  bool asks_password = false;

  /// Opened on first use. `audience` counts only then.
  Result<app::App*> app(app::Audience audience = app::Audience::owner);

  bool names_a_database() const;

  /// The database that the options, or else QUERENT_DB, name. No connection is made yet.
  Result<app::DatabasePtr> database(const std::string& alias = "");

  /// Prompts for the password where -p asks for that.
  Result<> read_password();

  /// The account's name, with a token that Ctrl-C stops.
  static app::Caller caller();

 private:
  std::unique_ptr<app::App> app_;
};

/// Parses the arguments, runs the command that they name, and reports its error.
int run_command_line(int argc, char** argv, const std::vector<Command>& commands);

int exit_status(Errc code);

}  // namespace querent::cli
