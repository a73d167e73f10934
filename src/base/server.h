#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace querent {

enum class Engine { mysql, postgres, sqlite, duckdb };

/// The relatives that speak MySQL's protocol. Every other engine is `standard`.
enum class Flavor { standard, mariadb, percona, tidb, vitess };

/// The type id, which is also the fence tag of a draft.
std::string_view name(Engine engine);
std::optional<Engine> engine_named(std::string_view type_id);

/// The facts about a connection that decide how its SQL is read. The defaults are those of MySQL 8.4 on Linux.
struct Server {
  Engine engine = Engine::mysql;
  Flavor flavor = Flavor::standard;
  /// major * 10000 + minor * 100 + patch
  int version = 80400;
  std::string sql_mode =
      "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,"
      "NO_ENGINE_SUBSTITUTION";
  int lower_case_table_names = 0;
  /// PostgreSQL's setting of that name.
  bool standard_conforming_strings = true;

  bool operator==(const Server&) const = default;
};

/// As a person would say it: "MariaDB 10.11.6".
std::string describe(const Server& server);

/// major * 10000 + minor * 100 + patch of a text that starts like "8.4.2".
int version_number(std::string_view text);

}  // namespace querent
