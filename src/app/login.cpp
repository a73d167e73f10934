#include "app/login.h"

#include "system/paths.h"
#include "system/process.h"

namespace querent::app {

bool Login::names_a_database() const {
  return !(db + host + user + socket + database + option_files.group + option_files.file.string()).empty() || port != 0;
}

Result<system::Address> Login::given_address() const {
  system::Address address = db.empty() ? system::Address() : TRY(system::Address::parse(db));
  if (!host.empty()) address.host = host;
  if (port != 0) address.port = port;
  if (!user.empty()) address.user = user;
  if (!database.empty()) address.database = database;
  if (password) address.password = password;
  if (!socket.empty()) TRY(address.set_option("socket", socket));
  if (!ssh.empty()) TRY(address.set_option("ssh", ssh));
  return address;
}

Result<> complete_login(system::Address& address, const std::string& password_command,
                        const system::OptionFiles& files) {
  if (address.is_file()) return {};
  const auto from_environment = [&](const char* name) {
    if (!address.password && !system::environment(name).empty()) address.password = system::environment(name);
  };
  if (!address.password && !password_command.empty()) {
    const auto printed = system::output_of({"/bin/sh", "-c", password_command});
    // The command line may itself hold a secret, so the error leaves it out.
    if (!printed) return fail(Errc::database_unreachable, "the password command failed");
    address.password = printed->substr(0, printed->find_first_of("\r\n"));
  }
  from_environment("QUERENT_DB_PASSWORD");
  if (address.engine != Engine::mysql) return {};
  TRY(system::apply_option_files(address, files));
  from_environment("MYSQL_PWD");
  if (address.host.empty() && address.port != 0 && address.option("socket").empty()) address.host = "127.0.0.1";
  return {};
}

}  // namespace querent::app
