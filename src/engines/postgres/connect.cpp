#include "engines/postgres/connect.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "system/paths.h"

namespace querent::engines::postgres {
namespace {

using Parameters = std::map<std::string, std::string>;

constexpr std::array kSslModes{"disable", "prefer", "require", "verify-ca", "verify-full"};
constexpr const char* kSystemAuthorities = "/etc/ssl/certs/ca-certificates.crt";

Handle start(const Parameters& parameters, decltype(&PQconnectdbParams) connector) {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : parameters) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  return {connector(names.data(), values.data(), 0), PQfinish};
}

Parameters parameters_of(const system::Address& address, const OpenOptions& options) {
  Parameters parameters{{"host", address.host},
                        {"user", address.user},
                        {"dbname", address.database},
                        {"client_encoding", "UTF8"},
                        {"fallback_application_name", "querent"},
                        {"connect_timeout", std::to_string(kConnectSeconds)}};
  // Without a password of some kind, libpq would send the one in PGPASSWORD or ~/.pgpass.
  parameters["password"] = address.password.value_or(options.ambient_credentials ? "" : "-");
  if (address.port != 0) parameters["port"] = std::to_string(address.port);
  const Parameters renamed{
      {"socket", "host"}, {"ssl-ca", "sslrootcert"}, {"ssl-cert", "sslcert"}, {"ssl-key", "sslkey"}};
  for (auto [name, value] : address.options) {
    if (name == "ssh" || name == "ssl-mode") continue;
    std::string key = renamed.contains(name) ? renamed.at(name) : name;
    std::ranges::replace(key, '-', '_');
    parameters[key] = std::move(value);
  }
  if (const auto mode = address.tls_mode()) parameters["sslmode"] = kSslModes.at(static_cast<size_t>(*mode));
  return parameters;
}

/// The parameters with all that libpq would add. One invalid value makes it stop before it touches the network.
Parameters with_defaults(Parameters parameters) {
  parameters["channel_binding"] = "none of them";
  const Handle probe = start(parameters, PQconnectStartParams);
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> all(PQconninfo(probe.get()), PQconninfoFree);
  for (const PQconninfoOption* option = all.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) parameters[option->keyword] = option->val;
  }
  return parameters;
}

bool is_local(std::string_view hosts) {
  return std::ranges::all_of(split(hosts, ','), [](std::string_view host) {
    return host.empty() || host.starts_with('/') || system::is_loopback(host);
  });
}

void choose_tls(Parameters& parameters) {
  Parameters effective = with_defaults(parameters);
  const bool is_chosen =
      parameters.contains("sslmode") || !system::environment("PGSSLMODE").empty() || effective["sslmode"] != "prefer";
  if (!is_chosen) {
    const bool stays_here = is_local(effective["host"]) && is_local(effective["hostaddr"]);
    effective["sslmode"] = !stays_here ? "verify-full" : effective["sslrootcert"].empty() ? "allow" : "verify-ca";
    parameters["sslmode"] = effective["sslmode"];
  }
  std::error_code ignored;
  if (effective["sslmode"] == "verify-full" && effective["sslrootcert"].empty() &&
      !std::filesystem::exists(system::home_folder() / ".postgresql/root.crt", ignored)) {
    parameters["sslrootcert"] = kSystemAuthorities;
  }
}

}  // namespace

Result<Handle> connect(const system::Address& address, const OpenOptions& options) {
  Parameters parameters = parameters_of(address, options);
  choose_tls(parameters);
  if (options.tunnel_port != 0) {
    if (address.host.empty()) parameters["host"] = "localhost";
    parameters["hostaddr"] = "127.0.0.1";
    parameters["port"] = std::to_string(options.tunnel_port);
  }
  Handle handle = start(parameters, PQconnectdbParams);
  if (PQstatus(handle.get()) == CONNECTION_OK) return handle;
  const std::string_view cause = trim(PQerrorMessage(handle.get()));
  const bool is_tls =
      cause.find("SSL") != std::string_view::npos || cause.find("certificate") != std::string_view::npos;
  return fail(Errc::database_unreachable, "cannot connect to PostgreSQL: {}{}", cause,
              is_tls ? ". Add ssl-ca=FILE to the URL to trust the server's authority, or a weaker ssl-mode: verify-ca "
                       "(any host name), required (no verification) or disabled (no encryption)."
                     : "");
}

}  // namespace querent::engines::postgres
