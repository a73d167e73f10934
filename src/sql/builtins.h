#pragma once

#include <climits>
#include <optional>
#include <string_view>
#include <vector>

#include "sql/dialect.h"

namespace querent::sql {

struct Arity {
  int least = 0;
  int most = INT_MAX;
};

/// The arguments that a built-in function takes. MySQL's and MariaDB's are all known. Of the other engines, whose
/// catalogs list their own, only common ones without effects are.
std::optional<Arity> builtin_function(std::string_view name, const Dialect& dialect);
std::vector<std::string_view> builtin_function_names(const Dialect& dialect);

bool is_builtin_aggregate(std::string_view name, const Dialect& dialect);

/// RANK and its kind, which need an OVER clause.
bool is_window_function(std::string_view name, const Dialect& dialect);

/// One of MySQL's.
bool is_character_set(std::string_view name);

}  // namespace querent::sql
