#pragma once

#include <string>

#include "engines/driver.h"

namespace querent::engines::sqlite {

/// Decides on each thing that SQLite is about to compile. What it does not know, it refuses to a model.
struct Authorizer {
  Access access;
  FileAccess files;
  /// Why it last said no.
  std::string refusal;

  /// For sqlite3_set_authorizer, with the Authorizer as `self`.
  static int decide(void* self, int action, const char* first, const char* second, const char* database,
                    const char* trigger);
};

}  // namespace querent::engines::sqlite
