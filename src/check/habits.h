#pragma once

#include <optional>
#include <string_view>

#include "check/check.h"
#include "sql/dialect.h"
#include "sql/parse.h"

namespace querent::check {

/// How this dialect says what another says differently.
struct Habit {
  /// The word to put in the place of the wrong one, if there is such a word.
  std::string_view name;
  std::string_view usage;
};

std::optional<Habit> function_habit(std::string_view function, const sql::Dialect& dialect);

/// The finding for a syntax error, with advice where the text around it is another dialect's.
Finding explain(const sql::SyntaxError& error, std::string_view text, const sql::Dialect& dialect);

}  // namespace querent::check
