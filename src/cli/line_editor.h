#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace querent::cli {

/// Reads entries of one or more lines from a terminal, with editing, history and completion.
class LineEditor {
 public:
  /// Gives what the word before the cursor could become.
  using Completer = std::function<std::vector<std::string>(std::string_view text, std::string_view before_word,
                                                           std::string_view word)>;
  /// Says whether Enter ends the entry, and does not just begin a further line of it.
  using IsWhole = std::function<bool(std::string_view text)>;

  LineEditor(std::filesystem::path history_file, Completer completer);
  ~LineEditor();

  /// Empty after Ctrl-C, and absent at the end of input. `draft` stands on the line as if typed, and is not entered.
  std::optional<std::string> read(const std::string& prompt, const IsWhole& is_whole, const std::string& draft = "");

  /// The next key. What was typed before `invitation` appeared does not count, nor does what comes with the key.
  char read_key(std::string_view invitation);

  void remember(const std::string& entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace querent::cli
