#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/server.h"
#include "sql/dialect.h"

namespace querent::sql {

struct ScriptStatement {
  /// Points into the script. It has no delimiter and no blanks around it.
  std::string_view text;
  size_t offset = 0;
  /// Where `text` starts, from 1.
  size_t line = 1;
};

/// Finds a script's statements as the server and its own client would: DELIMITER lines, compound bodies and
/// dollar quotes included. Stretches that hold only comments are passed over. Text that never closes a quote is
/// one last statement, for the server to reject.
class Splitter {
 public:
  explicit Splitter(std::string_view script) : script_(script) {}

  /// `server` comes with each call because a statement may change how the next is read.
  std::optional<ScriptStatement> next(const Server& server);

 private:
  std::string_view script_;
  size_t position_ = 0;
  size_t line_ = 1;
  std::string delimiter_ = ";";
};

/// The statement that the cursor at byte `offset` is in, or else the one that it follows.
std::optional<ScriptStatement> statement_at(std::string_view script, size_t offset, const Server& server);

/// The bytes of the statement that `text` starts with, up to its semicolon.
size_t first_statement_length(std::string_view text, const Dialect& dialect);

}  // namespace querent::sql
