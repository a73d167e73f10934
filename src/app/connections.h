#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "app/database.h"
#include "app/home.h"
#include "app/login.h"

namespace querent::app {

using DatabasePtr = std::shared_ptr<Database>;

/// The name of the database that a server is started on.
inline constexpr const char* kDefaultConnection = "default";

/// Whose hands the process is in: the account's owner at a command line, or anyone with a token.
enum class Audience { owner, api };

struct NewConnection {
  std::string name;
  Login login;
  bool allow_writes = false;
  /// Take the place of a connection of that name.
  bool replace = false;
};

/// Saved connections, and the databases that are in use.
class Connections {
 public:
  Connections(Home& home, Audience audience) : home_(home), audience_(audience) {}

  /// The database that a command line names. With `alias`, `find` knows it by that name from then on.
  Result<DatabasePtr> open(const Login& login, const std::string& alias = "");

  /// By the name of a saved connection, or an alias. A change that another process has saved takes effect.
  Result<DatabasePtr> find(const std::string& name);

  /// Gives the connection as `list` does. A password that was saved stays only if its destination is unchanged.
  Result<json::object> add(const NewConnection& connection);
  Result<> remove(const std::string& name);

  /// `[{id, type, url, readOnly, allowWrites, hasAgentAccount, saved, auto, autoRefusal}]`
  Result<json::array> list();

  void close_idle();

 private:
  struct InUse {
    DatabasePtr database;
    /// What it was made from; absent for an alias.
    std::optional<store::SavedConnection> saved;
  };

  Result<gate::Target> target_of(const store::SavedConnection& saved, const Login& extra);
  Result<system::Address> saved_address(const std::string& secret_name, const std::string& url) const;
  Result<> check_for_api(const Login& login, const system::Address& address) const;
  gate::Target target_for(std::string name, system::Address address) const;

  Home& home_;
  Audience audience_;
  std::mutex mutex_;
  std::map<std::string, InUse> in_use_;
};

/// Connects, and gives `{server, database, milliseconds}`.
Result<json::object> test_connection(Database& database, const Caller& caller);

/// `{engines: [{type, title, exampleUrl, plan, auto, operate, autoRefusal, readOnlyProfile}]}`
json::object list_engines();

}  // namespace querent::app
