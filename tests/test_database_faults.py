"""A database that dies, stalls or is full: a clear error, a server that still answers, and nothing lost."""

import json
import os
import signal

import pytest

from support.relay import Relay
from support.samples import NUMBERED
from support.servers import MySQL, Postgres

HUGE = "SELECT a.id, repeat(b.name, 300) FROM t a, t b"


@pytest.fixture(scope="module", params=["mysql", "mariadb", "postgres"])
def doomed(request):
    """A database on a server of its own, to be killed."""
    durable = "--innodb-flush-log-at-trx-commit=1"
    with Postgres() if request.param == "postgres" else MySQL(request.param, durable) as server:
        yield server.database(NUMBERED)


def query(api, sql, **fields):
    return api.post("/api/db/query", json={"connectionId": "default", "sql": sql, **fields}).json()


def count(api, **fields):
    return query(api, "SELECT COUNT(*) FROM t", **fields)["results"][0]["rows"][0][0]


def test_killed_in_a_result_a_transaction_and_an_export(querent, doomed):
    with querent.serve("--db", doomed.url) as api, querent.start("export", "--db", doomed.url, HUGE) as export:
        assert query(api, "BEGIN; DELETE FROM t", sessionId="tab", confirm=True)["inTransaction"]
        export.stdout.readline()
        request = {"connectionId": "default", "sql": HUGE, "unlimited": True}
        with api.stream("POST", "/api/db/query", json=request) as response:
            doomed.server.kill()
            answer = json.loads(response.read())
        assert answer["results"][0]["rows"] and answer["error"]["code"] == "database-unreachable"
        assert "connection was lost" in export.communicate()[1] and export.returncode == 4
        assert query(api, "SELECT 1")["error"]["code"] == "database-unreachable"

        doomed.server.start()
        assert "rolled back" in query(api, "COMMIT", sessionId="tab")["error"]["message"]
        assert count(api) == count(api, sessionId="tab") == 600


def test_a_commit_without_an_answer_is_called_neither_done_nor_rolled_back(querent, doomed):
    with Relay(doomed.server) as relay, querent.serve("--db", relay.url(doomed)) as api:
        assert query(api, "BEGIN; DELETE FROM t WHERE id = 0", sessionId="tab", confirm=True)["inTransaction"]
        relay.trigger = b"COMMIT"
        assert "is not known" in query(api, "COMMIT", sessionId="tab")["error"]["message"]
        assert count(api, sessionId="tab") == 600


@pytest.mark.parametrize("stalls", [False, True])
def test_a_schema_read_that_is_cut_or_stalls_gives_no_half_schema(querent, doomed, stalls):
    querent.configure("[schema]\ntimeout_seconds = 1")
    with Relay(doomed.server) as relay, querent.serve("--db", relay.url(doomed)) as api:
        relay.trigger, relay.stalls = b"pg_attrdef" if doomed.type == "postgres" else b"column_default", stalls
        failure = api.get("/api/db/schema?connectionId=default").json()["error"]
        assert ("took longer than 1 s" if stalls else "connection was lost") in failure["message"]
        relay.trigger = None
        [table] = api.get("/api/db/schema?connectionId=default&warm=true").json()["tables"]
        assert len(table["columns"]) == 2


@pytest.mark.parametrize("doomed", ["mariadb"], indirect=True)
def test_a_frozen_server_ends_in_an_error_that_claims_no_cancel(querent, doomed):
    with querent.serve("--db", doomed.url) as api:
        assert count(api) == 600
        os.kill(doomed.server.process.pid, signal.SIGSTOP)
        os.waitpid(doomed.server.process.pid, os.WUNTRACED)
        try:
            failure = query(api, "SELECT 1", timeoutSeconds=0.2)["error"]
        finally:
            os.kill(doomed.server.process.pid, signal.SIGCONT)
        assert "did not confirm" in failure["message"]
        assert count(api) == 600


def test_out_of_connections(querent, doomed):
    if doomed.type == "postgres":
        doomed.sql("CREATE ROLE one LOGIN CONNECTION LIMIT 1; GRANT SELECT ON t TO one")
    else:
        doomed.sql("CREATE USER one@localhost WITH MAX_USER_CONNECTIONS 1; GRANT SELECT ON t TO one@localhost")
    with querent.serve("--db", doomed.server.url(doomed.name, "one")) as api:
        assert query(api, "BEGIN", sessionId="tab")["inTransaction"]
        assert "connections" in query(api, "SELECT 1")["error"]["message"]
        assert count(api, sessionId="tab") == 600


@pytest.mark.parametrize("version", ["8.0.11-TiDB-v7.2.0", "8.0.43-Vitess"])
def test_a_relative_of_mysql_loses_only_what_it_lacks(querent, version):
    # Under such a name MariaDB is a server without max_execution_time, data_lock_waits or is_visible.
    with MySQL("mariadb", f"--version={version}") as server:
        database = server.database(NUMBERED)
        server.sql("SET GLOBAL sql_select_limit = 5")
        assert len(querent.run("export", "--db", database.url, "SELECT id FROM t").stdout.splitlines()) == 601
        assert len(querent.json("schema", "--db", database.url)["tables"][0]["columns"]) == 2
        assert "uptimeSeconds" in querent.run("operate", "--db", database.url, "--json").stdout
