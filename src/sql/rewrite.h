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

/// Whether it has one of these blank-separated keywords or symbols, outside strings and comments.
bool has_keyword(std::string_view text, const Server& server, std::string_view keywords);

/// Whether it calls the built-in function of that name.
bool has_call(std::string_view text, const Server& server, std::string_view function);

/// Whether MySQL's FOUND_ROWS() is known to count this statement's rows afterwards, and no earlier one's.
bool sets_found_rows(std::string_view statement, const Server& server);

}  // namespace querent::sql
