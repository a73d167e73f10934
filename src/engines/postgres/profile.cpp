#include "base/text.h"
#include "engines/postgres/postgres.h"
#include "engines/queries.h"
#include "sql/quote.h"

namespace querent::engines::postgres {
namespace {

// What a read-only transaction does not stop. A statement can switch to any role that its own is a member of.
constexpr std::string_view kPowers = R"(
  WITH mine AS (SELECT * FROM pg_catalog.pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
  SELECT CASE WHEN rolname = session_user THEN 'is ' ELSE 'may become ' || rolname || ', which is ' END ||
         CASE WHEN rolsuper THEN 'a superuser' WHEN rolreplication THEN 'a replication role'
              ELSE 'allowed to reach the server''s files, programs or sessions' END, rolname <> session_user, 1
  FROM mine WHERE rolsuper OR rolreplication OR rolname IN
    ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_checkpoint')
  UNION ALL
  SELECT 'may execute ' || p.oid::regprocedure || CASE WHEN p.prosecdef THEN ', which runs as a superuser' ELSE '' END,
         true, 2
  FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_roles owner ON owner.oid = p.proowner
  WHERE p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
    AND (p.prosecdef AND owner.rolsuper OR p.probin LIKE '%dblink'
         OR p.pronamespace = 'pg_catalog'::regnamespace AND p.proacl IS NOT NULL
            AND NOT has_function_privilege('pg_monitor', p.oid, 'EXECUTE')
         OR p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export'))
    AND EXISTS (SELECT FROM mine WHERE has_function_privilege(mine.oid, p.oid, 'EXECUTE'))
  ORDER BY 3, 2 LIMIT 1)";

}  // namespace

Result<> prove_read_only(Driver& driver) {
  std::string power;
  TRY(each_row(driver, kPowers, [&](Row row) { power = row[0]; }));
  if (power.empty()) return {};
  return fail(Errc::engine_unsupported, "the role {}, which a read-only transaction does not hold back", power);
}

std::string agent_account_sql(const system::Address& address) {
  const Server server{.engine = Engine::postgres};
  std::string sql = "CREATE ROLE querent_agent LOGIN PASSWORD 'choose a password';\n";
  if (!address.database.empty()) {
    sql += fmt::format("GRANT CONNECT ON DATABASE {} TO querent_agent;\n", sql::quote_name(address.database, server));
  }
  return sql +
         "GRANT pg_read_all_data TO querent_agent;\n"
         "ALTER ROLE querent_agent SET default_transaction_read_only = on;\n";
}

}  // namespace querent::engines::postgres
