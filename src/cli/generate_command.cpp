#include "cli/generate_command.h"

#include "cli/options.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

Result<std::string> generate(std::string_view what, Commands commands) {
  if (what == "man") return manual_page(commands);
  Context unused;
  std::string unused_file;
  for (Command& command : commands) {
    if (!command.run) continue;
    const std::vector<Option> shared = database_options_of(command, unused, unused_file);
    std::erase_if(command.options, [](const Option& option) { return !option.names.starts_with('-'); });
    command.options.push_back(json_option(unused));
    command.options.insert(command.options.end(), shared.begin(), shared.end());
  }
  if (what == "bash") return bash_completion(commands);
  if (what == "zsh") return zsh_completion(commands);
  if (what == "fish") return fish_completion(commands);
  return fail(Errc::usage, "generate takes man, bash, zsh or fish");
}

}  // namespace

void add_generate_command(Commands& commands) {
  const auto what = std::make_shared<std::string>();
  const auto run = [what, &commands](Context& context) -> Status {
    const std::string text = TRY(generate(*what, commands));
    TRY(context.json ? print_json(json::object{{"text", text}}) : print(text));
    return 0;
  };
  commands.push_back({"generate",
                      "Print the manual page, or a shell's completion script",
                      {{"WHAT", "man, bash, zsh or fish", what.get(), true}},
                      run,
                      false});
}

}  // namespace querent::cli
