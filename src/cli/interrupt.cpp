#include "cli/interrupt.h"

#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>

namespace querent::cli {
namespace {

constexpr int kInterrupted = 130;

struct State {
  std::mutex mutex;
  std::stop_source source;
  bool is_heeded = false;
  std::atomic<bool> is_ignored = false;
  /// Set while an ExitOnInterrupt lives, which may leave the terminal without its echo.
  std::optional<termios> terminal;
};

State& state() {
  // Never destroyed: the listening thread outlives main.
  static auto* const shared = new State;
  return *shared;
}

void on_signal(int number) {
  if (number == SIGINT && state().is_ignored) return;
  std::unique_lock lock(state().mutex);
  const std::stop_source source = state().source;
  if (state().terminal) tcsetattr(STDIN_FILENO, TCSANOW, &*state().terminal);
  if (!state().is_heeded || state().terminal || source.stop_requested()) _exit(kInterrupted);
  lock.unlock();
  source.request_stop();
}

}  // namespace

void listen_for_signals() {
  // A write that fails is reported where it was made.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(number, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    for (int number = 0; sigwait(&signals, &number) == 0;) on_signal(number);
  }).detach();
}

std::stop_token interruption() {
  const std::scoped_lock lock(state().mutex);
  state().is_heeded = true;
  return state().source.get_token();
}

void rearm_interruption() {
  const std::scoped_lock lock(state().mutex);
  state().source = {};
}

ExitOnInterrupt::ExitOnInterrupt() {
  const std::scoped_lock lock(state().mutex);
  tcgetattr(STDIN_FILENO, &state().terminal.emplace());
}

ExitOnInterrupt::~ExitOnInterrupt() {
  const std::scoped_lock lock(state().mutex);
  state().terminal.reset();
}

IgnoreInterrupt::IgnoreInterrupt() { state().is_ignored = true; }

IgnoreInterrupt::~IgnoreInterrupt() {
  // On a busy machine the listening thread may not have taken the last Ctrl-C yet.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  const timespec at_once{};
  sigtimedwait(&interrupt, nullptr, &at_once);
  state().is_ignored = false;
}

}  // namespace querent::cli
