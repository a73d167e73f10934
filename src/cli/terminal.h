#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/rows.h"
#include "base/time.h"
#include "formats/output.h"

namespace querent::cli {

/// Our own text to stdout as it is. Text from a person, a database or a model goes through `printable` first.
Result<> print(std::string_view text);
/// One JSON value on one line.
Result<> print_json(const json::value& value);
Result<> print_table(const RowSet& rows);
/// A list of objects as a table of the given keys.
Result<> print_table(const json::array& objects, const std::vector<std::string>& keys);

/// A line to stderr, made harmless.
void tell(std::string_view message);

/// Stdout for an encoder. On a terminal, control characters are made harmless.
formats::Output standard_output();

bool is_terminal(int fd);

enum class Style { bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// In colour where stdout is a terminal and NO_COLOR is unset. `text` must be harmless already.
std::string styled(std::string_view text, Style style);

/// One line on stderr that is rewritten as work goes on. It shows only on a terminal, and is cleared at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// A bar before the text: filled to `fraction`, or moving where that is negative.
  void show(double fraction, std::string_view text);
  void clear();

 private:
  Clock::time_point shown_ = Clock::now();
  size_t updates_ = 0;
};

/// Asks on the terminal. Absent where there is none.
std::optional<bool> confirm(std::string_view question);

/// A whole text file, or standard input for "-".
Result<std::string> read_input(const std::string& path);

/// Answers each line of a JSON Lines file with one line: `answer` of its member `key`, or `{error}`.
Result<> answer_batch(const std::string& path, std::string_view key,
                      const std::function<Result<json::value>(std::string_view)>& answer);

}  // namespace querent::cli
