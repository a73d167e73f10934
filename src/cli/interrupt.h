#pragma once

#include <stop_token>

namespace querent::cli {

/// Call before any thread starts. From then on, the first Ctrl-C or SIGTERM requests a stop, and a second ends the
/// process. So does a first one while nothing has asked for `interruption`.
void listen_for_signals();

std::stop_token interruption();

/// After a stop that has been dealt with, lets the next Ctrl-C count as a first one again.
void rearm_interruption();

/// While it lives, Ctrl-C ends the process at once: for a wait that no token can end, such as one for input.
class ExitOnInterrupt {
 public:
  ExitOnInterrupt();
  ExitOnInterrupt(const ExitOnInterrupt&) = delete;
  ~ExitOnInterrupt();
};

/// While it lives, Ctrl-C means nothing to us: for a program that we have given the terminal to.
class IgnoreInterrupt {
 public:
  IgnoreInterrupt();
  IgnoreInterrupt(const IgnoreInterrupt&) = delete;
  ~IgnoreInterrupt();
};

}  // namespace querent::cli
