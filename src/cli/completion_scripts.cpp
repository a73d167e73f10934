#include <map>

#include "base/text.h"
#include "cli/generate_command.h"

namespace querent::cli {
namespace {

struct Choice {
  std::string word;
  std::string help;
  bool takes_value = false;
};

/// What may follow each run of command words: "", "connections", "connections add".
std::map<std::string, std::vector<Choice>> choices_after(const Commands& commands) {
  std::map<std::string, std::vector<Choice>> choices;
  for (const Command& command : commands) {
    const size_t space = command.name.rfind(' ');
    const std::string before = space == std::string::npos ? "" : command.name.substr(0, space);
    choices[before].push_back({command.name.substr(space + 1), command.summary});
    for (const Option& option : command.options) {
      for (const std::string_view name : split(option.names, ',')) {
        choices[command.name].push_back({std::string(name), option.help, !std::holds_alternative<bool*>(option.value)});
      }
    }
  }
  for (auto& [before, list] : choices) list.push_back({"--help", "Print the help"});
  return choices;
}

/// All three shells read this alike, as long as the text has no backslash.
std::string shell_word(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? R"('\'')" : std::string(1, c);
  return result + "'";
}

/// The arms of a `case` on the words before the cursor. The longest run of command words comes first.
template <typename Spell>
std::string case_arms(const Commands& commands, const Spell& spell) {
  std::string arms;
  for (const auto& [before, list] : choices_after(commands)) {
    std::vector<std::string> words;
    for (const Choice& choice : list) words.push_back(shell_word(spell(choice)));
    const std::string pattern = before.empty() ? "' '" : shell_word(before + " ") + "*";
    arms.insert(0, fmt::format("    {}) choices=({}) ;;\n", pattern, join(words, " ")));
  }
  return arms;
}

}  // namespace

std::string bash_completion(const Commands& commands) {
  return fmt::format(R"sh(_querent() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=()
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  [[ $word != -* && ${{choices[0]}} == -* ]] && return
  mapfile -t COMPREPLY < <(compgen -W "${{choices[*]}}" -- "$word")
}}
complete -o default -F _querent querent
)sh",
                     case_arms(commands, [](const Choice& choice) { return choice.word; }));
}

std::string zsh_completion(const Commands& commands) {
  return fmt::format(R"sh(#compdef querent
local -a choices
case "${{words[2,CURRENT-1]}} " in
{}esac
if [[ $PREFIX != -* && $choices[1] == -* ]]; then
  _files
else
  _describe querent choices
fi
)sh",
                     case_arms(commands, [](const Choice& choice) { return choice.word + ":" + choice.help; }));
}

std::string fish_completion(const Commands& commands) {
  std::string script = R"(function __querent_after
    set -l words (commandline -opc)
    string match -q -- $argv[1] "$words[2..] "
end
)";
  for (const auto& [before, list] : choices_after(commands)) {
    for (const Choice& choice : list) {
      const bool is_option = choice.word.starts_with('-');
      const std::string offer = !is_option                      ? "-f -a " + choice.word
                                : choice.word.starts_with("--") ? "-l " + choice.word.substr(2)
                                                                : "-s " + choice.word.substr(1);
      script += fmt::format("complete -c querent -n '__querent_after \"{} {}\"' {}{} -d {}\n", before,
                            is_option ? "*" : "", offer, choice.takes_value ? " -r" : "", shell_word(choice.help));
    }
  }
  return script;
}

}  // namespace querent::cli
