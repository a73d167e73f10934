#include <malloc.h>

#include "cli/commands.h"
#include "cli/generate_command.h"
#include "cli/interrupt.h"

int main(int argc, char** argv) {
  using namespace querent::cli;
  // With an arena for each thread, a server's memory would grow with its clients and never come back.
  mallopt(M_ARENA_MAX, 2);
  // Giving each reply's memory back to the kernel would cost the next one a fault for every page.
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  listen_for_signals();
  Commands commands;
  for (const auto add : {add_assistant_commands, add_check_command, add_schema_command, add_run_commands,
                         add_shell_command, add_serve_commands, add_connection_commands, add_record_commands,
                         add_demo_command, add_doctor_command, add_generate_command}) {
    add(commands);
  }
  return run_command_line(argc, argv, commands);
}
