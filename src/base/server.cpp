#include "base/server.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace querent {
namespace {

constexpr std::array<std::string_view, 4> kTypeIds{"mysql", "postgres", "sqlite", "duckdb"};
constexpr std::array<std::string_view, 4> kEngineNames{"MySQL", "PostgreSQL", "SQLite", "DuckDB"};
constexpr std::array<std::string_view, 5> kFlavorNames{"", "MariaDB", "Percona Server", "TiDB", "Vitess"};

}  // namespace

std::string_view name(Engine engine) { return kTypeIds.at(static_cast<size_t>(engine)); }

std::optional<Engine> engine_named(std::string_view type_id) {
  for (size_t i = 0; i < kTypeIds.size(); ++i) {
    if (kTypeIds[i] == type_id) return static_cast<Engine>(i);
  }
  return std::nullopt;
}

std::string describe(const Server& server) {
  const auto product = server.flavor == Flavor::standard ? kEngineNames.at(static_cast<size_t>(server.engine))
                                                         : kFlavorNames.at(static_cast<size_t>(server.flavor));
  const int major = server.version / 10000;
  const int patch = server.version % 100;
  if (server.engine == Engine::postgres) return fmt::format("{} {}.{}", product, major, patch);
  return fmt::format("{} {}.{}.{}", product, major, server.version / 100 % 100, patch);
}

int version_number(std::string_view text) {
  int version = 0;
  for (int part = 0; part < 3; ++part) {
    unsigned char value = 0;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data());
    if (text.starts_with('.')) text.remove_prefix(1);
    version = version * 100 + value;
  }
  return version;
}

}  // namespace querent
