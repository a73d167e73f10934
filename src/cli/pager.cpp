#include "cli/pager.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "system/files.h"
#include "system/paths.h"
#include "system/process.h"

namespace querent::cli {
namespace {

constexpr int kNotFound = 127;

bool fits_terminal(std::string_view text) {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0) return true;
  return std::ranges::count(text, '\n') < size.ws_row && display_width(text.substr(0, text.find('\n'))) <= size.ws_col;
}

}  // namespace

Result<> page(std::string_view text) {
  std::string pager = system::environment("PAGER");
  if (pager.empty() && system::find_program("less")) pager = "less -SFX";
  if (pager.empty() || fits_terminal(text)) return print(text);
  // Rows may be confidential, so they stay off the disk.
  const system::Descriptor memory(memfd_create("result", MFD_CLOEXEC));
  TRY(system::write_all(memory.get(), text, "the pager's input"));
  // Ctrl-C is for the pager alone. If it ended the sh around it, two programs would read the terminal.
  const std::string command =
      fmt::format("trap : INT; exec </proc/{}/fd/{} >/dev/tty 2>&1\n{}", getpid(), memory.get(), pager);
  const IgnoreInterrupt paging;
  const int status = TRY(system::Child::start({"/bin/sh", "-c", command}, {.foreground = true})).wait();
  return status == kNotFound ? print(text) : Result<>();
}

}  // namespace querent::cli
