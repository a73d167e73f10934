#pragma once

#include <filesystem>
#include <string>

#include "system/address.h"

namespace querent::system {

/// Which of the mysql client's own settings to read.
struct OptionFiles {
  /// Read in place of ~/.my.cnf.
  std::filesystem::path file;
  /// A group to read after [client] and [mysql], in that file and in the login file of mysql_config_editor.
  std::string group;
};

/// Fills what `address` leaves open from the person's MySQL option files. Where the files name a host or a socket,
/// their password is used for that one alone.
Result<> apply_option_files(Address& address, const OptionFiles& files);

}  // namespace querent::system
