#pragma once

#include <string_view>

#include "base/server.h"

namespace querent::sql {

/// How one server reads SQL: its engine, its version and the settings that bear on the grammar.
struct Dialect {
  explicit Dialect(const Server& server);

  /// MySQL or a relative, MariaDB included.
  bool mysql;
  bool mariadb;
  bool postgres;
  bool sqlite;
  bool duckdb;
  /// PostgreSQL, or DuckDB, whose grammar grew from it.
  bool postgres_like;
  /// TiDB runs executable comments whatever version they name.
  bool tidb;
  int version;

  bool double_quotes_name;
  bool backslash_escapes;
  bool pipes_concatenate;
  bool ignore_space;
  bool high_not_precedence;
  bool only_full_group_by;

  /// MySQL proper, not MariaDB, from this version on.
  bool mysql_since(int first) const { return mysql && !mariadb && version >= first; }
  bool mariadb_since(int first) const { return mariadb && version >= first; }

  /// The word names nothing unless it is quoted.
  bool reserves(std::string_view word) const;
};

}  // namespace querent::sql
