#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace querent::system {

/// The executable that PATH gives for `name`. A name with a slash is taken as a path.
std::optional<std::filesystem::path> find_program(std::string_view name);

struct ChildOptions {
  /// Added to our own environment.
  std::map<std::string, std::string> environment;
  /// Takes its stdout and stderr, and is emptied first. Without one, both are discarded.
  std::filesystem::path output;
  /// Keeps it in our process group, where it may prompt on the terminal but also gets the terminal's Ctrl-C.
  bool foreground = false;
};

/// A running program. It is ended on destruction, and is told to end when this process dies in any way.
class Child {
 public:
  /// No shell reads `argv`.
  static Result<Child> start(const std::vector<std::string>& argv, const ChildOptions& options = {});

  Child(Child&&) noexcept;
  Child& operator=(Child&&) noexcept;
  ~Child();

  bool running() const;

  /// Its exit status, or 128 plus the signal that ended it. A stop request ends it.
  int wait(const std::stop_token& stop = {});

 private:
  class State;
  friend Result<std::string> output_of(const std::vector<std::string>& argv);

  explicit Child(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// What a program prints on stdout, up to 16 MiB. It shares our stderr and terminal, and must exit with 0.
Result<std::string> output_of(const std::vector<std::string>& argv);

/// A TCP port on 127.0.0.1 that was free a moment ago.
Result<uint16_t> free_loopback_port();

}  // namespace querent::system
