#include "app/connections.h"

#include <algorithm>

#include "base/text.h"

namespace querent::app {
namespace {

constexpr size_t kLongestName = 100;

std::string secret_of(const std::string& name) { return "connection/" + name; }
std::string agent_secret_of(const std::string& name) { return "agent/" + name; }

Result<> check_name(const std::string& name) {
  if (!name.empty() && name.size() <= kLongestName && !system::looks_like_url(name) && printable(name) == name)
    return {};
  return fail(Errc::usage, "a connection's name has 1 to {} characters, and none of : / @", kLongestName);
}

/// The agent account is another way into the same database, never a way into another.
Result<std::optional<system::Address>> agent_address(const std::string& url, const system::Address& own) {
  if (url.empty()) return std::nullopt;
  system::Address agent = TRY(system::Address::parse(url));
  if (agent.database.empty()) agent.database = own.database;
  if (own.is_file() || agent.engine != own.engine || agent.database != own.database) {
    return fail(Errc::usage, "an agent account is for MySQL or PostgreSQL, on the connection's own database");
  }
  if (agent.host == own.host && agent.port == own.port) agent.options.insert(own.options.begin(), own.options.end());
  return agent;
}

json::object describe(const gate::Target& target, bool saved) {
  const std::string_view refusal = target.agent ? "" : gate::capabilities(target.address.engine).auto_refusal;
  return {{"id", target.name},
          {"type", name(target.address.engine)},
          {"url", target.address.url()},
          {"readOnly", target.read_only},
          {"allowWrites", target.allow_writes},
          {"hasAgentAccount", target.agent.has_value()},
          {"saved", saved},
          {"auto", refusal.empty()},
          {"autoRefusal", refusal.empty() ? json::value() : json::value(refusal)}};
}

Result<json::object> describe(const store::SavedConnection& saved) {
  const system::Address address = TRY(system::Address::parse(saved.url));
  return describe(
      {saved.name, address, TRY(agent_address(saved.agent_url, address)), saved.read_only, saved.allow_writes}, true);
}

}  // namespace

Result<DatabasePtr> Connections::open(const Login& login, const std::string& alias) {
  gate::Target target;
  if (login.is_saved_name()) {
    target = TRY(target_of(TRY(home_.store->connection(login.db)), login));
  } else {
    system::Address address = TRY(login.given_address());
    TRY(complete_login(address, login.password_command, login.option_files));
    target = target_for(address.url(), address);
  }
  if (!login.agent_url.empty()) target.agent = TRY(agent_address(login.agent_url, target.address));
  target.read_only |= login.read_only;
  if (!alias.empty()) target.name = alias;
  auto database = std::make_shared<Database>(std::move(target), *home_.store);
  const std::scoped_lock lock(mutex_);
  if (!alias.empty()) in_use_[alias] = {.database = database};
  return database;
}

Result<DatabasePtr> Connections::find(const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto found = in_use_.find(name);
  const InUse known = found != in_use_.end() ? found->second : InUse();
  lock.unlock();
  if (known.database && !known.saved) return known.database;

  const store::SavedConnection saved = TRY(home_.store->connection(name));
  if (known.saved == saved) return known.database;
  auto database = std::make_shared<Database>(TRY(target_of(saved, {})), *home_.store);
  lock.lock();
  InUse& entry = in_use_[name];
  if (entry.saved != saved) entry = {std::move(database), saved};
  return entry.database;
}

Result<json::object> Connections::add(const NewConnection& connection) {
  const auto& [name, login, allow_writes, replace] = connection;
  TRY(check_name(name));
  if (login.read_only && allow_writes)
    return fail(Errc::usage, "a connection cannot both be read-only and allow writes");
  system::Address address = TRY(login.given_address());
  if (login.db.empty() || !login.option_files.group.empty() || !login.option_files.file.empty()) {
    TRY(system::apply_option_files(address, login.option_files));
  }
  const auto agent = TRY(agent_address(login.agent_url, address));
  TRY(check_for_api(login, address));
  if (agent) TRY(check_for_api(login, *agent));
  std::unique_lock lock(mutex_);
  const bool is_alias = in_use_.contains(name) && !in_use_[name].saved;
  lock.unlock();
  if (is_alias || (!replace && home_.store->connection(name))) {
    return fail(Errc::usage, "there is a connection \"{}\" already; remove or replace it", name);
  }

  if (address.password) TRY(home_.secrets.set(secret_of(name), address.destination(), *address.password));
  if (agent && agent->password) TRY(home_.secrets.set(agent_secret_of(name), agent->destination(), *agent->password));
  const store::SavedConnection saved{.name = name,
                                     .url = address.url(),
                                     .agent_url = agent ? agent->url() : "",
                                     .password_command = login.password_command,
                                     .read_only = login.read_only,
                                     .allow_writes = allow_writes,
                                     .from_api = audience_ == Audience::api};
  TRY(home_.store->save_connection(saved));
  return describe(saved);
}

Result<> Connections::remove(const std::string& name) {
  TRY(home_.store->remove_connection(name));
  TRY(home_.secrets.erase(secret_of(name)));
  TRY(home_.secrets.erase(agent_secret_of(name)));
  const std::scoped_lock lock(mutex_);
  std::erase_if(in_use_, [&](const auto& entry) { return entry.first == name && entry.second.saved; });
  return {};
}

Result<json::array> Connections::list() {
  const auto all_saved = TRY(home_.store->connections());
  json::array list;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : in_use_) {
    if (!entry.saved) list.emplace_back(describe(entry.database->gate().target(), false));
  }
  for (const store::SavedConnection& saved : all_saved) {
    if (!in_use_.contains(saved.name) || in_use_[saved.name].saved) list.emplace_back(TRY(describe(saved)));
  }
  return list;
}

void Connections::close_idle() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : in_use_) entry.database->gate().close_idle();
}

Result<gate::Target> Connections::target_of(const store::SavedConnection& saved, const Login& extra) {
  if (!(extra.host + extra.socket + extra.user + extra.ssh).empty() || extra.port != 0) {
    return fail(Errc::usage, "a saved connection keeps its own host, port, socket and user; give a URL to use others");
  }
  system::Address address = TRY(saved_address(secret_of(saved.name), saved.url));
  if (extra.password || !extra.password_command.empty()) address.password = extra.password;
  if (!extra.database.empty()) address.database = extra.database;
  if (!saved.from_api && !address.password) {
    TRY(complete_login(address, extra.password_command.empty() ? saved.password_command : extra.password_command, {}));
  }
  gate::Target target = target_for(saved.name, address);
  if (!saved.agent_url.empty()) target.agent = TRY(saved_address(agent_secret_of(saved.name), saved.agent_url));
  if (target.agent) target.agent->database = address.database;
  target.read_only = saved.read_only;
  target.allow_writes = saved.allow_writes;
  target.ambient_credentials = !saved.from_api;
  return target;
}

Result<system::Address> Connections::saved_address(const std::string& secret_name, const std::string& url) const {
  system::Address address = TRY(system::Address::parse(url));
  address.password = TRY(home_.secrets.get(secret_name, address.destination()));
  return address;
}

Result<> Connections::check_for_api(const Login& login, const system::Address& address) const {
  if (audience_ == Audience::owner) return {};
  constexpr std::array kLocalOptions{"ssh", "service", "passfile", "ssl-key", "ssl-cert"};
  const auto* local =
      std::ranges::find_if(kLocalOptions, [&](const char* name) { return !address.option(name).empty(); });
  if (local != kLocalOptions.end() || !login.password_command.empty()) {
    return fail(Errc::refused,
                "{} uses this machine's own programs or keys, so only `querent connections add` takes it",
                local != kLocalOptions.end() ? *local : "a password command");
  }
  const auto holds_it = [&](const std::string& folder) { return system::is_within(address.database, folder); };
  if (address.is_file() && std::ranges::none_of(home_.settings.file_folders, holds_it)) {
    return fail(Errc::refused, "that file is outside the folders that server.file_folders allows in config.toml");
  }
  return {};
}

gate::Target Connections::target_for(std::string name, system::Address address) const {
  FileAccess files{.forbidden = {store::Store::file_in(home_.paths.state)}};
  if (audience_ == Audience::api) {
    const auto& allowed = home_.settings.file_folders;
    files.folders.emplace(allowed.begin(), allowed.end());
    // A folder that holds our own would let a statement read the secrets.
    std::erase_if(*files.folders, [&](const auto& folder) { return system::is_within(home_.paths.state, folder); });
  }
  return {.name = std::move(name),
          .address = std::move(address),
          .files = std::move(files),
          .read_timeout = home_.settings.read_timeout,
          .inspect_timeout = home_.settings.schema_timeout};
}

Result<json::object> test_connection(Database& database, const Caller& caller) {
  const auto start = Clock::now();
  const gate::Link link = TRY(database.gate().open(caller));
  return json::object{{"server", describe(link.server())},
                      {"database", link.current_database()},
                      {"milliseconds", since(start).count()}};
}

json::object list_engines() {
  const auto row = [](const Capabilities& engine) {
    return json::object{{"type", name(engine.engine)},
                        {"title", engine.title},
                        {"exampleUrl", engine.example_url},
                        {"plan", true},
                        {"auto", engine.auto_refusal.empty()},
                        {"operate", true},
                        {"autoRefusal", engine.auto_refusal.empty() ? json::value() : json::value(engine.auto_refusal)},
                        {"readOnlyProfile", engine.read_only_profile}};
  };
  return {{"engines", json_array(gate::capabilities(), row)}};
}

}  // namespace querent::app
