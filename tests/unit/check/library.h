#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "catalog/dump.h"

namespace querent {

inline std::string fixture(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(QUERENT_FIXTURES "/check/" + name).rdbuf();
  return text.str();
}

/// The fixtures' schema, on "mariadb" or the engine of that type id.
inline catalog::Catalog library(std::string_view engine) {
  catalog::Contents contents = catalog::read_dump(fixture("library.sql") + fixture("library.mysql.sql"))->contents();
  if (engine == "mariadb") {
    contents.server = {.flavor = Flavor::mariadb, .version = 101100, .sql_mode = ""};
  } else if (engine != "mysql") {
    contents.server = {.engine = *engine_named(engine), .version = engine == "postgres" ? 150000 : 34000};
  }
  return catalog::Catalog(std::move(contents));
}

}  // namespace querent
