#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

constexpr int kUsage = 2;
constexpr int kInterrupted = 130;

template <typename T>
CLI::Option* bind(CLI::App& parser, const Option& option, T* value) {
  return parser.add_option(option.names, *value, option.help);
}

CLI::Option* bind(CLI::App& parser, const Option& option, bool* value) {
  return parser.add_flag(option.names, *value, option.help);
}

CLI::Option* bind(CLI::App& parser, const Option& option, std::vector<std::string>* value) {
  return parser.add_option(option.names, *value, option.help)->allow_extra_args(!option.names.starts_with('-'));
}

CLI::Option* add(CLI::App& parser, const Option& option) {
  return std::visit([&](auto* value) { return bind(parser, option, value); }, option.value)->required(option.required);
}

CLI::App& parser_for(CLI::App& root, const Command& command) {
  CLI::App* parser = &root;
  for (const std::string_view word : split(command.name, ' ')) {
    const auto existing = parser->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    parser->require_subcommand(1);
    parser = existing.empty() ? parser->add_subcommand(std::string(word))->require_subcommand(0, 0) : existing.front();
  }
  parser->description(command.summary);
  return *parser;
}

void add_options(CLI::App& parser, const Command& command, Context& context, std::string& defaults_file) {
  for (const Option& option : command.options) add(parser, option);
  add(parser, json_option(context));
  if (!command.uses_database) return;
  for (const Option& option : database_options_of(command, context, defaults_file))
    add(parser, option)->group("Database");
  parser.add_option("--password", context.login.password)->group("");
}

/// The parser reads these as the mysql client and a person mean them: `-pSECRET`, and SQL that starts with `--`.
std::vector<std::string> arguments_for_parser(int argc, char** argv) {
  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) {
    std::string argument = argv[i];
    if (argument.starts_with("-p") && argument.size() > 2) argument.replace(0, 2, "--password=");
    if (argument.starts_with("--") && argument.find_first_of(" \t\n") < argument.find('=')) argument.insert(0, " ");
    reversed.push_back(std::move(argument));
  }
  return reversed;
}

int report(const Error& error, bool as_json) {
  const bool was_interrupted = interruption().stop_requested();
  // A closed pipe means that the reader has all it wants.
  if (error.code == Errc::cancelled && !was_interrupted && error.message.ends_with("Broken pipe")) return 1;
  if (!as_json || !print_json(json::object{{"error", to_json(error)}})) tell("querent: " + error.message);
  return was_interrupted ? kInterrupted : exit_status(error.code);
}

/// The parser repeats what it did not expect, which may be a URL with its password.
std::string usage_message(const CLI::ParseError& error) {
  std::vector<std::string> words;
  for (const std::string_view word : split(error.what(), ' ')) {
    const bool may_be_secret =
        word.find('@') != std::string_view::npos || word.find("password=") != std::string_view::npos;
    words.emplace_back(may_be_secret ? "…" : word);
  }
  return join(words, " ") + " (see --help)";
}

}  // namespace

int exit_status(Errc code) {
  switch (code) {
    case Errc::usage:
    case Errc::not_found:
    case Errc::too_large: return kUsage;
    case Errc::refused:
    case Errc::confirmation_required:
    case Errc::engine_unsupported: return 3;
    case Errc::busy:
    case Errc::database_unreachable:
    case Errc::model_unreachable: return 4;
    default: return 1;
  }
}

int run_command_line(int argc, char** argv, const std::vector<Command>& commands) {
  CLI::App root("Querent: ask a database in words, get a checked draft, and run it when you choose.", "querent");
  root.set_help_flag("--help", "Print this help");
  root.set_version_flag("--version", "querent " QUERENT_VERSION);
  Context context;
  std::string defaults_file;
  const Command* chosen = nullptr;
  for (const Command& command : commands) {
    CLI::App& parser = parser_for(root, command);
    if (!command.run) continue;
    add_options(parser, command, context, defaults_file);
    parser.callback([&] { chosen = &command; });
  }
  std::vector<std::string> arguments = arguments_for_parser(argc, argv);
  const bool wants_json = std::ranges::count(arguments, "--json") > 0;
  if (arguments.empty() || arguments == std::vector<std::string>{"-h"}) arguments = {"--help"};
  try {
    root.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? root.exit(error) : report({Errc::usage, usage_message(error)}, wants_json);
  }
  context.login.option_files.file = defaults_file;
  const Status status = chosen->run(context);
  return status ? *status : report(status.error(), context.json);
}

}  // namespace querent::cli
