#pragma once

#include "cli/command.h"

namespace querent::cli {

/// The options that commands share. They point into `context` and `defaults_file`.
Option json_option(Context& context);
std::vector<Option> database_options(Context& context, std::string& defaults_file);

/// Those of `database_options` that the command takes, under the names that its own options leave free.
std::vector<Option> database_options_of(const Command& command, Context& context, std::string& defaults_file);

}  // namespace querent::cli
