#pragma once

#include "cli/commands.h"

namespace querent::cli {

/// `generate`, which describes `commands` as they are when it runs.
void add_generate_command(Commands& commands);

/// The manual page, in roff.
std::string manual_page(const Commands& commands);

/// Each takes commands whose `options` are all that they accept.
std::string bash_completion(const Commands& commands);
std::string zsh_completion(const Commands& commands);
std::string fish_completion(const Commands& commands);

}  // namespace querent::cli
