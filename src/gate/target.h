#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/access.h"
#include "base/time.h"
#include "system/address.h"

namespace querent::gate {

/// Who asks for an operation.
struct Caller {
  /// The name in the audit log.
  std::string actor;
  /// The assistant run that the operation belongs to, if any.
  std::string run_id;
  std::stop_token stop;
};

/// A database, and what a person has allowed on it.
struct Target {
  /// The name in the audit log.
  std::string name;
  system::Address address;
  /// The account for a model's statements, where that is not the person's own.
  std::optional<system::Address> agent;
  bool read_only = false;
  bool allow_writes = false;
  /// Whether the passwords and settings of the account that Querent runs as may be used.
  bool ambient_credentials = true;
  FileAccess files;
  Milliseconds read_timeout{60000};
  /// For a schema read, and for each Operate reading.
  Milliseconds inspect_timeout{60000};
};

/// What a model's statements may spend. The gate counts the first two down.
struct Budget {
  int statements = 30;
  Milliseconds database_time{90000};
  Milliseconds statement_time{10000};
  size_t statement_rows = 200;
  size_t statement_bytes = size_t{256} << 10;
};

}  // namespace querent::gate
