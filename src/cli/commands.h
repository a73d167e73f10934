#pragma once

#include "cli/command.h"

namespace querent::cli {

using Commands = std::vector<Command>;

void add_assistant_commands(Commands& commands);
void add_check_command(Commands& commands);
void add_schema_command(Commands& commands);
void add_run_commands(Commands& commands);
void add_connection_commands(Commands& commands);
void add_record_commands(Commands& commands);
void add_serve_commands(Commands& commands);
void add_demo_command(Commands& commands);
void add_shell_command(Commands& commands);
void add_doctor_command(Commands& commands);

}  // namespace querent::cli
