#include "engines/engines.h"

#include <array>

#include "engines/duckdb/duckdb.h"
#include "engines/mysql/mysql.h"
#include "engines/postgres/postgres.h"
#include "engines/sqlite/sqlite.h"

namespace querent::engines {
namespace {

constexpr std::array kCapabilities{
    Capabilities{
        .engine = Engine::mysql,
        .title = "MySQL, MariaDB, Percona, TiDB, Vitess",
        .example_url = "mysql://user:password@host:3306/database",
        .read_only_profile = "A separate agent account, proven on each connect to hold only SELECT and SHOW VIEW; one "
                             "statement at a time on a read-only connection that is reset afterwards",
        .auto_refusal = "AUTO mode is refused on MySQL: its read-only transactions do not stop a privileged account "
                        "from running DDL or SET GLOBAL. Use plan mode, which runs nothing, or, on MySQL and MariaDB, "
                        "give the connection a SELECT-only agent account (querent connections agent-sql).",
        .explain_prefix = "EXPLAIN FORMAT=JSON "},
    Capabilities{.engine = Engine::postgres,
                 .title = "PostgreSQL",
                 .example_url = "postgres://user:password@host:5432/database",
                 .read_only_profile = "An unprivileged role; one statement in a read-only transaction that is rolled "
                                      "back, on a connection that is reset afterwards",
                 .explain_prefix = "EXPLAIN (FORMAT JSON) "},
    Capabilities{.engine = Engine::sqlite,
                 .title = "SQLite",
                 .example_url = "sqlite:PATH",
                 .read_only_profile = "The file opened read-only, query_only asserted for each statement, and an "
                                      "authorizer that allows only reads",
                 .explain_prefix = "EXPLAIN QUERY PLAN "},
    Capabilities{.engine = Engine::duckdb,
                 .title = "DuckDB",
                 .example_url = "duckdb:PATH",
                 .read_only_profile = "A READ_ONLY handle with external access off and its configuration locked, "
                                      "that runs only what DuckDB itself parses as one query",
                 .explain_prefix = "EXPLAIN (FORMAT JSON) "},
};

constexpr std::array kApis{
    EngineApi{mysql::open, mysql::read_schema, mysql::take_reading, mysql::prove_read_only, mysql::agent_account_sql},
    EngineApi{postgres::open, postgres::read_schema, postgres::take_reading, postgres::prove_read_only,
              postgres::agent_account_sql},
    EngineApi{sqlite::open, sqlite::read_schema, sqlite::take_reading, nullptr, nullptr},
    EngineApi{duckdb::open, duckdb::read_schema, duckdb::take_reading, nullptr, nullptr},
};

}  // namespace

std::span<const Capabilities> capabilities() { return kCapabilities; }

const EngineApi& api_of(Engine engine) { return kApis.at(static_cast<size_t>(engine)); }

}  // namespace querent::engines
