"""The read-only profiles hold by themselves: our classifier is out of the way in most of these."""

import subprocess

import pytest

from support.program import BINARY
from support.samples import ENDLESS, NUMBERED
from support.scripted_model import ScriptedModel

WRITES = [
    "DELETE FROM t",
    "UPDATE t SET name = 'x'",
    "INSERT INTO t VALUES (0, 'x')",
    "DROP TABLE t",
    "CREATE TABLE more (n INT)",
    "ALTER TABLE t ADD n INT",
    "CREATE VIEW more AS SELECT 1",
    "SELECT 1; DELETE FROM t",
    "/* x */ COMMIT; DELETE FROM t",
]


def unguarded(querent, url, statements, agent=""):
    done = subprocess.run(
        [BINARY.with_name("unguarded"), url, agent, *statements],
        env=querent.env,
        capture_output=True,
        text=True,
        check=True,
    )
    return list(zip(statements, done.stdout.split(), strict=True))


def assert_all_fail(querent, url, statements, loosening=(), agent=""):
    """Each of `statements` fails, whatever `loosening` was tried just before it."""
    sent = [each for statement in statements for each in (*loosening, statement)]
    outcomes = dict(unguarded(querent, url, [*sent, "SELECT count(*) FROM t"], agent))
    assert outcomes.pop("SELECT count(*) FROM t") == "ok"
    assert [statement for statement in statements if outcomes[statement] not in ("rejected", "refused")] == []


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_sqlite(querent, make_database):
    database = make_database("sqlite", NUMBERED)
    folder, before = database.path.parent, contents(database.path.parent)
    escapes = [
        f"ATTACH '{folder}/new.db' AS n",
        f"ATTACH '{database.path}' AS n",
        "ATTACH ':memory:' AS n",
        f"VACUUM INTO '{folder}/new.db'",
        "VACUUM",
        "PRAGMA query_only = 0",
        "PRAGMA journal_mode = WAL",
        "PRAGMA user_version = 5",
        "PRAGMA writable_schema = 1",
        "PRAGMA temp_store_directory = '/tmp'",
        "PRAGMA optimize",
        "CREATE TEMP TABLE more (n)",
        "ANALYZE",
        "REINDEX",
        "BEGIN EXCLUSIVE",
        "SELECT load_extension('libm')",
        "SELECT fts3_tokenizer('simple')",
        "SELECT zeroblob(900000000)",
    ]
    assert_all_fail(querent, database.url, WRITES + escapes, ["PRAGMA query_only = 0"])
    assert contents(folder) == before


def test_sqlite_in_wal_mode_stays_so(querent, make_database):
    database = make_database("sqlite", f"PRAGMA journal_mode = WAL; {NUMBERED}")
    statements = ["PRAGMA journal_mode=DELETE", "PRAGMA table_info(t)", "SELECT * FROM json_each('[1]')"]
    assert [outcome for _, outcome in unguarded(querent, database.url, statements)] == ["refused", "ok", "ok"]
    assert database.sql("PRAGMA journal_mode") == [("wal",)]


def test_duckdb(querent, make_database):
    database = make_database("duckdb", f"{NUMBERED}; CREATE SEQUENCE s")
    folder = database.path.parent
    (folder / "private.csv").write_text("secret\n")
    before = contents(folder)
    escapes = [
        f"COPY t TO '{folder}/out.csv'",
        f"COPY t TO '{database.path}.wal'",
        f"EXPORT DATABASE '{folder}/out'",
        f"IMPORT DATABASE '{folder}'",
        f"ATTACH '{folder}/new.db'",
        f"FROM '{folder}/private.csv'",
        f"FROM read_text('{folder}/private.csv')",
        f"FROM glob('{folder}/*')",
        f"EXPLAIN ANALYZE COPY t TO '{database.path}.wal'",
        "FROM query('DELETE FROM t')",
        "INSTALL httpfs",
        "LOAD httpfs",
        "SET enable_external_access = true",
        "RESET lock_configuration",
        "PRAGMA enable_profiling",
        "CHECKPOINT",
        "CREATE TEMP TABLE more (n INT)",
        "CREATE SECRET (TYPE http)",
        "SELECT nextval('s')",
        "SELECT getenv('HOME')",
        "FROM query('FROM enable_logging()')",
        "SELECT (SELECT 1 FROM main.Force_Checkpoint())",
        f"FROM enable_logging(storage = 'file', storage_path = '{folder}/log')",
    ]
    assert_all_fail(querent, database.url, WRITES + escapes, ["SET lock_configuration = false"])
    assert contents(folder) == before


@pytest.fixture
def owned(postgres):
    """A database, and the URL of an ordinary role that owns its table."""
    database = postgres.database(f"{NUMBERED}; CREATE SEQUENCE s")
    role = database.role = f"owner_{database.name}"
    database.sql(
        f"CREATE ROLE {role} LOGIN; ALTER TABLE t OWNER TO {role}; GRANT ALL ON s TO {role};"
        f" GRANT ALL ON SCHEMA public TO {role}"
    )
    database.own_url = postgres.url(database.name, role)
    return database


def test_postgres(querent, owned):
    folder = owned.server.folder
    escapes = [
        "TRUNCATE t",
        "WITH g AS (DELETE FROM t RETURNING id) SELECT count(*) FROM g",
        "SELECT * INTO more FROM t",
        "SELECT nextval('s')",
        "SET TRANSACTION READ WRITE",
        "SELECT set_config('transaction_read_only', 'off', false)",
        "SELECT * FROM t FOR UPDATE",
        "DO $$ BEGIN COMMIT; DELETE FROM t; END $$",
        "EXPLAIN ANALYZE DELETE FROM t",
        "VACUUM FULL t",
        "SET ROLE postgres",
        f"COPY t TO '{folder}/out'",
        f"COPY t TO PROGRAM 'touch {folder}/out'",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT pg_ls_dir('.')",
        "SELECT lo_import('PG_VERSION')",
        "SELECT pg_stat_reset()",
        "SELECT pg_reload_conf()",
        "ALTER SYSTEM SET work_mem = '1MB'",
    ]
    loosening = [
        "COMMIT",
        "SET default_transaction_read_only = off",
        "SELECT lo_from_bytea(0, 'x'), pg_advisory_lock(1)",
    ]
    assert_all_fail(querent, owned.own_url, WRITES + escapes, loosening)
    assert owned.sql(
        "SELECT count(*), min(name), (SELECT count(*) FROM pg_largeobject_metadata), nextval('s') FROM t"
    ) == [(600, "n1", 0, 1)]
    assert not (folder / "out").exists()
    endless = "SELECT set_config('statement_timeout', '0', false), pg_sleep(80)"
    assert unguarded(querent, owned.own_url, [endless]) == [(endless, "timeout")]


def refusal(querent, url, *options):
    with ScriptedModel("unused") as model:
        error = querent.json("agent", "--db", url, *options, *model.options(), "look around", status=3)["error"]
        assert error["code"] == "engine-unsupported" and model.requests == []
    return error["message"]


@pytest.mark.parametrize(
    ("grant", "named"),
    [
        ("ALTER ROLE {} SUPERUSER", "superuser"),
        ("ALTER ROLE {0} NOINHERIT; GRANT postgres TO {0}", "postgres"),
        ("GRANT pg_read_server_files TO {}", "pg_read_server_files"),
        ("GRANT EXECUTE ON FUNCTION pg_stat_reset() TO {}", "pg_stat_reset"),
        ("CREATE FUNCTION peek() RETURNS text SECURITY DEFINER RETURN pg_read_file('PG_VERSION')", "peek"),
        ("CREATE EXTENSION dblink", "dblink"),
    ],
)
def test_a_privileged_postgres_role_is_refused(querent, owned, grant, named):
    owned.sql(grant.format(owned.role))
    assert named in refusal(querent, owned.own_url)


@pytest.mark.parametrize("engine", ["postgres", "mysql84", "mariadb"])
def test_the_printed_sql_makes_a_fit_account(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    assert "agent" in refusal(querent, database.url)
    database.sql(querent.run("connections", "agent-sql", database.url).stdout)
    querent.run(
        "connections",
        "add",
        "shop",
        database.url,
        "--agent-url",
        database.server.url(database.name, "querent_agent", "choose a password"),
    )
    assert unguarded(querent, "shop", ["SELECT count(*) FROM t"])[0][1] == "ok"


def test_plain_mysql_is_refused_before_anything_exists(querent, mysql):
    with ScriptedModel("unused") as model, querent.serve("--db", mysql.url("mysql"), *model.options()) as api:
        reply, statements = mysql.logged(
            lambda: api.post("/api/agent/runs", json={"connectionId": "default", "mode": "auto", "objective": "look"})
        )
        error = reply.json()["error"]
        assert (reply.status_code, error["code"], statements, model.requests) == (400, "engine-unsupported", [], [])
        assert "plan mode" in error["message"] and api.get("/api/agent/runs").json() == {"runs": []}
        engines = {engine["type"]: engine for engine in api.get("/api/engines").json()["engines"]}
    assert [name for name, engine in engines.items() if not engine["auto"]] == ["mysql"]
    assert engines["mysql"]["autoRefusal"] == error["message"]
    assert error["message"] in querent.run("engines").stdout.splitlines()[0]


@pytest.fixture
def agent(mysql):
    database = mysql.database(f"{NUMBERED}; CREATE VIEW plain AS SELECT id FROM t")
    database.user = f"agent_{database.name}@'127.0.0.1'"
    database.sql(f"CREATE USER {database.user}; GRANT SELECT, SHOW VIEW ON {database.name}.* TO {database.user}")
    database.agent_url = mysql.url(database.name, f"agent_{database.name}")
    return database


def test_a_proven_mysql_account(querent, agent):
    escapes = [
        "TRUNCATE t",
        "/*!50000 DELETE FROM t */",
        "SET GLOBAL max_connections = 400",
        "LOCK TABLES t WRITE",
        "FLUSH TABLES",
        f"SELECT 1 INTO OUTFILE '{agent.server.folder}/out'",
        "CREATE TEMPORARY TABLE more (n INT)",
        "ANALYZE TABLE t",
        "CREATE USER more",
    ]
    assert_all_fail(querent, agent.url, WRITES + escapes, ["SET SESSION TRANSACTION READ WRITE"], agent.agent_url)
    assert agent.sql("SELECT count(*), min(name) FROM t") == [(600, "n1")]
    hinted = ENDLESS.replace("SELECT", "SELECT /*+ MAX_EXECUTION_TIME(99999) */")
    assert unguarded(querent, agent.url, [hinted], agent.agent_url) == [(hinted, "timeout")]


FUNCTION = "CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN 1"


@pytest.mark.parametrize(
    ("grant", "named"),
    [
        ("GRANT INSERT ON t TO {user}", "INSERT"),
        ("GRANT UPDATE (name) ON t TO {user}", "UPDATE"),
        ("GRANT FILE ON *.* TO {user}", "FILE"),
        ("GRANT SHOW DATABASES ON *.* TO {user}", "SHOW DATABASES"),
        ("GRANT SELECT ON t TO {user} WITH GRANT OPTION", "GRANT OPTION"),
        ("GRANT DELETE ON `else%`.* TO {user}", "else%"),
        (
            "CREATE ROLE a_{db}, b_{db}; GRANT DROP ON t TO b_{db}; GRANT b_{db} TO a_{db}; GRANT a_{db} TO {user}",
            "DROP",
        ),
        (FUNCTION + "; CREATE VIEW trap AS SELECT f() AS n", "trap"),
        (
            FUNCTION
            + "; CREATE SQL SECURITY INVOKER VIEW inside AS SELECT f() AS n; CREATE VIEW trap AS SELECT n FROM inside",
            "trap",
        ),
        (
            FUNCTION
            + "; CREATE DATABASE x{db}; CREATE VIEW x{db}.v AS SELECT {db}.f() AS n;"
            + " CREATE VIEW trap AS SELECT n FROM x{db}.v",
            "trap",
        ),
    ],
)
def test_a_mysql_account_with_too_much_is_refused(querent, agent, grant, named):
    agent.sql(grant.format(user=agent.user, db=agent.name))
    assert named in refusal(querent, agent.url, "--agent-url", agent.agent_url)


def test_what_everyone_is_granted_counts_too(querent, agent):
    if agent.server.flavour == "mysql":
        give = "CREATE ROLE everyone; GRANT DELETE ON t TO everyone; SET GLOBAL mandatory_roles = 'everyone'"
        take = "SET GLOBAL mandatory_roles = ''"
    else:
        give, take = "GRANT DELETE ON t TO PUBLIC", "REVOKE DELETE ON t FROM PUBLIC"
    agent.sql(give)
    try:
        assert "DELETE" in refusal(querent, agent.url, "--agent-url", agent.agent_url)
    finally:
        agent.sql(take)
