#pragma once

#include <optional>
#include <string>

#include "system/address.h"
#include "system/option_files.h"

namespace querent::app {

/// How a person names a database on the command line.
struct Login {
  /// A URL, or the name of a saved connection.
  std::string db;
  std::string host;
  int port = 0;
  std::string user;
  std::string socket;
  std::string database;
  std::string ssh;
  std::optional<std::string> password;
  std::string password_command;
  std::string agent_url;
  system::OptionFiles option_files;
  bool read_only = false;

  bool names_a_database() const;
  bool is_saved_name() const { return !db.empty() && !system::looks_like_url(db); }

  /// What the URL and the separate options say, and nothing more.
  Result<system::Address> given_address() const;
};

/// Finds a password for an address that has none: from the command, QUERENT_DB_PASSWORD, MySQL's option files or
/// MYSQL_PWD, in that order. The option files also fill in whatever else is open.
Result<> complete_login(system::Address& address, const std::string& password_command,
                        const system::OptionFiles& files);

}  // namespace querent::app
