#pragma once

#include <optional>
#include <string_view>

#include "catalog/catalog.h"
#include "sql/ast.h"

namespace querent::catalog {

/// Columns and keys in one statement, well above what any engine allows in a table.
inline constexpr size_t kMaxTableChanges = 5000;

/// The column of that name in any letter case, or null.
const Column* find_column(const Table& table, std::string_view name);

/// The server drops first and adds keys last, whatever the order written.
std::vector<const sql::TableChange*> in_order(const std::vector<sql::TableChange>& changes);

/// Carries out one step of CREATE TABLE or ALTER TABLE, whose text is `statement`. A step on something that the
/// table lacks does nothing.
void apply(const sql::TableChange& change, std::string_view statement, Table& table);

}  // namespace querent::catalog
