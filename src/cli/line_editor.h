#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace querent::cli {

/// Reads lines from a terminal, with editing, history and completion.
class LineEditor {
 public:
  /// Gives what the word before the cursor could become.
  using Completer = std::function<std::vector<std::string>(std::string_view line, std::string_view word_before_cursor)>;

  LineEditor(std::filesystem::path history_file, Completer completer);
  ~LineEditor();

  struct Line {
    enum class Ending { entered, interrupted, closed };
    Ending ending;
    std::string text;
  };

  /// `draft` stands on the line as if typed, and is not entered.
  Line read(const std::string& prompt, const std::string& draft = "");
  char read_key();
  void remember(const std::string& entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace querent::cli
