#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engines/mysql/mysql.h"
#include "engines/queries.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/quote.h"

namespace querent::engines::mysql {
namespace {

using QualifiedName = std::pair<std::string, std::string>;

template <typename... Args>
tl::unexpected<Error> unproven(fmt::format_string<Args...> why, Args&&... args) {
  return fail(Errc::engine_unsupported, why, std::forward<Args>(args)...);
}

/// Whether a line of SHOW GRANTS gives nothing but reading. A line that is not understood does not.
bool only_reads(std::string_view grant, const Server& server) {
  sql::Lexer lexer(grant, sql::Dialect(server));
  sql::Token token = lexer.next();
  if (token.is("REVOKE") || token.is("SET")) return true;
  if (!token.is("GRANT")) return false;
  std::vector<sql::Token> granted;
  for (int depth = 0; token = lexer.next(), token.kind != sql::TokenKind::end && !token.is_any("ON TO");) {
    if (token.is("(")) ++depth;
    if (depth == 0 && !token.is(",")) granted.push_back(token);
    if (token.is(")")) --depth;
  }
  // Without ON it grants a role, whose own privileges are listed apart.
  const bool is_harmless = token.is("TO") || std::ranges::all_of(granted, [](const sql::Token& word) {
                             return word.is_any("SELECT SHOW VIEW USAGE");
                           });
  while (token.kind != sql::TokenKind::end && !token.is("OPTION")) token = lexer.next();
  return is_harmless && token.kind == sql::TokenKind::end;
}

/// What a line of SHOW GRANTS is ON. An empty name stands for `*`.
std::optional<QualifiedName> scope_of(std::string_view grant, const Server& server) {
  const sql::Dialect dialect(server);
  sql::Lexer lexer(grant, dialect);
  if (!lexer.next().is("GRANT")) return std::nullopt;
  for (sql::Token token = lexer.next(); !token.is("ON"); token = lexer.next()) {
    if (token.kind == sql::TokenKind::end || token.is("USAGE")) return std::nullopt;
  }
  const auto name = [&](const sql::Token& token) { return token.is("*") ? "" : sql::unquote(token, dialect); };
  const sql::Token schema = lexer.next();
  lexer.next();
  return QualifiedName(name(schema), name(lexer.next()));
}

bool covers(const QualifiedName& scope, std::string_view schema, std::string_view table) {
  if (!scope.second.empty()) return iequals(scope.first, schema) && iequals(scope.second, table);
  // A database's name in a grant is a LIKE pattern.
  std::string glob;
  for (bool escaped = false; const char c : scope.first) {
    const bool is_literal = std::exchange(escaped, !escaped && c == '\\');
    if (escaped) continue;
    glob += is_literal || (c != '%' && c != '_') ? std::string{'\\', c} : c == '%' ? "*" : "?";
  }
  return glob.empty() || fnmatch(glob.c_str(), std::string(schema).c_str(), FNM_CASEFOLD) == 0;
}

/// A grant to the anonymous user, or to the same user at a wider host, counts and is not shown. It gives itself away
/// by what the account can see.
Result<> prove_nothing_unshown(Driver& driver, const std::vector<QualifiedName>& scopes) {
  constexpr std::string_view kOrdinary = "table_schema NOT IN ('information_schema', 'performance_schema')";
  std::string excess;
  TRY(each_row(driver,
               fmt::format("SELECT table_schema, table_name FROM information_schema.tables WHERE {}", kOrdinary),
               [&](Row row) {
                 if (std::ranges::none_of(scopes, [&](const auto& scope) { return covers(scope, row[0], row[1]); }))
                   excess = fmt::format("a privilege on {}.{}", row[0], row[1]);
               }));
  TRY(each_row(driver,
               fmt::format("SELECT CONCAT(privileges, ' on ', table_schema, '.', table_name) FROM "
                           "information_schema.columns WHERE {} AND privileges NOT IN ('select', '') LIMIT 1",
                           kOrdinary),
               [&](Row row) { excess = row[0]; }));
  if (excess.empty()) return {};
  return unproven("the agent account has {}, by a grant to another account that it matches", excess);
}

/// Such a grant of EXECUTE shows only in that the routine is visible.
Result<> prove_routines(Driver& driver) {
  const RowSet seen = TRY(rows_of(driver,
                                  "SELECT CONCAT(routine_schema, '.', routine_name) FROM information_schema.routines "
                                  "WHERE security_type = 'DEFINER' LIMIT 1"));
  if (seen.rows.empty()) return {};
  return unproven(
      "the agent account can see the routine {}, which runs with its definer's rights, so it may be able to call it",
      seen.rows[0][0].bytes);
}

Result<> prove_current_grants(Driver& driver) {
  std::string excess;
  std::vector<QualifiedName> scopes;
  TRY(each_row(driver, "SHOW GRANTS", [&](Row row) {
    // What follows IDENTIFIED is the password's hash.
    if (excess.empty() && !only_reads(row[0], driver.server())) excess = row[0].substr(0, row[0].find(" IDENTIFIED "));
    if (auto scope = scope_of(row[0], driver.server())) scopes.push_back(std::move(*scope));
  }));
  if (!excess.empty()) return unproven("the agent account has more than SELECT and SHOW VIEW: {}", excess);
  return prove_nothing_unshown(driver, scopes);
}

/// Why a view that runs with its definer's rights may do more than read; nothing if it cannot.
std::string doubt_about(const std::string& schema, const std::string& definition,
                        const std::set<QualifiedName>& visible, const Server& server) {
  if (definition.empty()) return "its definition is hidden without SHOW VIEW";
  const sql::Classification kind = sql::classify(definition, server);
  if (!kind.foreign_calls.empty()) return "it calls the stored function " + kind.foreign_calls.front().name;
  if (kind.effect != sql::Effect::read) return kind.reason;
  const sql::Tree tree = sql::parse(definition, sql::Dialect(server));
  std::set<std::string_view> common_tables;
  for (const sql::Query& query : tree.queries) {
    for (const sql::CommonTable& table : query.with.tables) common_tables.insert(table.name.text);
  }
  for (const sql::CommonTable& table : tree.statement->with.tables) common_tables.insert(table.name.text);
  for (const sql::Source& source : tree.sources) {
    const auto& [in, name] = source.table;
    if (source.kind != sql::SourceKind::table || (in.empty() && common_tables.contains(name.text))) continue;
    const QualifiedName read(in.empty() ? schema : in.text, name.text);
    if (!visible.contains(read) && !iequals(read.first, "information_schema")) {
      return fmt::format("it reads {}.{}, which cannot be shown to be harmless", read.first, read.second);
    }
  }
  return "";
}

/// A view with its invoker's rights, read from one with a definer's, has that definer's rights too.
Result<> prove_views(Driver& driver) {
  std::set<QualifiedName> inspectable;
  TRY(each_row(driver, "SELECT table_schema, table_name FROM information_schema.tables",
               [&](Row row) { inspectable.emplace(row[0], row[1]); }));
  const RowSet views =
      TRY(rows_of(driver,
                  "SELECT table_schema, table_name, security_type, view_definition FROM information_schema.views"
                  " WHERE table_schema <> 'information_schema'"));
  // Definitions are stored as the server prints them, whatever the sql_mode.
  Server printer = driver.server();
  printer.sql_mode.clear();
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& view : views.rows) {
      const QualifiedName name(view[0].bytes, view[1].bytes);
      const std::string doubt =
          inspectable.contains(name) ? doubt_about(name.first, view[3].bytes, inspectable, printer) : "";
      if (doubt.empty()) continue;
      if (view[2].bytes != "INVOKER") {
        return unproven("the agent account can read the view {}.{}, which runs with its definer's rights, and {}",
                        name.first, name.second, doubt);
      }
      inspectable.erase(name);
      changed = true;
    }
  }
  return {};
}

/// A statement could take up any role, so each is tried: MySQL can hold them all at once, MariaDB one at a time.
Result<std::vector<std::string>> roles_to_try(Driver& driver) {
  if (driver.server().flavor != Flavor::mariadb) return std::vector<std::string>{"ALL"};
  std::vector<std::string> roles;
  TRY(each_row(driver, "SELECT role_name FROM information_schema.applicable_roles WHERE grantee = CURRENT_USER()",
               [&](Row row) { roles.push_back(sql::quote_name(row[0], driver.server())); }));
  if (roles.empty()) roles.emplace_back("NONE");
  return roles;
}

Result<> prove(Driver& driver) {
  const Server& server = driver.server();
  if (server.flavor == Flavor::tidb || server.flavor == Flavor::vitess || server.version < 80000) {
    return unproven("{} cannot hold a read-only profile, or prove that it does", describe(server));
  }
  for (const std::string& role : TRY(roles_to_try(driver))) {
    TRY(run(driver, "SET ROLE " + role));
    TRY(prove_current_grants(driver));
    TRY(prove_views(driver));
    TRY(prove_routines(driver));
  }
  if (server.flavor != Flavor::mariadb) return {};
  std::string usual = "NONE";
  TRY(each_row(driver, "SELECT role_name FROM information_schema.applicable_roles WHERE is_default = 'YES'",
               [&](Row row) { usual = sql::quote_name(row[0], server); }));
  return run(driver, "SET ROLE " + usual);
}

}  // namespace

Result<> prove_read_only(Driver& driver) {
  Result<> proof = prove(driver);
  if (proof || proof.error().code != Errc::rejected) return proof;
  return unproven("the agent account's privileges could not be read: {}", proof.error().message);
}

std::string agent_account_sql(const system::Address& address) {
  std::string database;
  // In a grant, these two are wildcards.
  for (const char c : address.database) database.append(c == '_' || c == '%' ? "\\" : "") += c;
  return fmt::format(
      "CREATE USER 'querent_agent'@'%' IDENTIFIED BY 'choose a password';\n"
      "GRANT SELECT, SHOW VIEW ON {}.* TO 'querent_agent'@'%';\n",
      sql::quote_name(database.empty() ? "your-database" : database, {}));
}

}  // namespace querent::engines::mysql
