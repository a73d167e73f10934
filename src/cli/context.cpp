#include <pwd.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/interrupt.h"

namespace querent::cli {

Result<app::App*> Context::app(app::Audience audience) {
  if (!app_) app_ = TRY(app::App::open(audience));
  return app_.get();
}

bool Context::names_a_database() const {
  return login.names_a_database() || !system::environment("QUERENT_DB").empty();
}

Result<app::DatabasePtr> Context::database(const std::string& alias) {
  if (!login.names_a_database()) login.db = system::environment("QUERENT_DB");
  if (!login.names_a_database()) {
    return fail(Errc::usage, "name a database: --db mysql://user@host/database, or --db and a saved connection's name");
  }
  TRY(read_password());
  return TRY(app())->connections.open(login, alias);
}

Result<> Context::read_password() {
  if (!std::exchange(asks_password, false)) return {};
  const ExitOnInterrupt waiting;
  const char* typed = getpass("Password: ");
  if (typed == nullptr) return fail(Errc::usage, "no password could be read");
  login.password = typed;
  return {};
}

app::Caller Context::caller() {
  static const std::string actor = [] {
    const passwd* account = getpwuid(geteuid());
    return "cli:" + (account != nullptr ? std::string(account->pw_name) : std::to_string(geteuid()));
  }();
  return {.actor = actor, .stop = interruption()};
}

}  // namespace querent::cli
