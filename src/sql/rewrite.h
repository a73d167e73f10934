#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/server.h"

namespace querent::sql {

/// The query with a LIMIT of `rows`. Absent where it has its own, is no plain read, or would mean something else.
std::optional<std::string> with_limit(std::string_view statement, const Server& server, uint64_t rows);

/// The query with its whole result sorted by the column at `ordinal`, from 1. Absent where that cannot be written.
std::optional<std::string> with_order(std::string_view statement, const Server& server, size_t ordinal,
                                      bool descending);

/// The text with each password and secret blanked, for the audit log and the history. Works on any text.
std::string without_passwords(std::string_view text, const Server& server);

/// Whether it has one of these blank-separated keywords, outside strings and comments.
bool has_keyword(std::string_view text, const Server& server, std::string_view keywords);

/// Whether it calls the built-in function of that name.
bool has_call(std::string_view text, const Server& server, std::string_view function);

/// The text with each literal replaced by `?` and its comments removed. Works on cut-off text too.
std::string without_literals(std::string_view text, const Server& server);

}  // namespace querent::sql
