#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace querent {

/// The further files that the statements of a database inside our own process may open.
struct FileAccess {
  /// Absent where any folder will do, as on a person's own command line.
  std::optional<std::vector<std::filesystem::path>> folders;
  /// Querent's own store and secrets, which are never a database.
  std::vector<std::filesystem::path> forbidden;
};

/// How much of a database a schema read takes.
struct SchemaRequest {
  /// Names that the server gave. Empty for the connection's own schemas.
  std::vector<std::string> schemas;
  /// Tables and functions, without columns, keys or sizes.
  bool names_only = false;
};

}  // namespace querent
