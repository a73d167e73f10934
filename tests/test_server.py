import json
import socket
import sqlite3
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from support.program import TOKEN
from support.samples import ENDLESS, ENGINES, NUMBERED
from support.scripted_model import ScriptedModel, sql
from support.servers import free_port, wait_for


def query(api, text, **fields):
    return api.post("/api/db/query", json={"connectionId": "default", "sql": text, **fields}).json()


def rows(api, text, **fields):
    reply = query(api, text, **fields)
    assert "error" not in reply, reply
    return reply["results"][-1]["rows"]


def cancel(api, query_id):
    return api.post("/api/db/cancel", json={"connectionId": "default", "queryId": query_id}).json()["outcome"]


def send_and_hold(api, body):
    """A request on a socket of its own, for the test to close."""
    text = json.dumps({"connectionId": "default", **body})
    client = socket.create_connection(("127.0.0.1", api.base_url.port))
    head = "POST /api/db/query HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(text)}"
    client.sendall(f"{head}\r\n\r\n{text}".encode())
    return client


def test_token_host_origin_and_size_are_checked(querent):
    with querent.serve() as api:
        stranger = {"Authorization": "Bearer wrong"}
        assert api.get("/healthz", headers=stranger).status_code == 200
        for route in ("/api/engines", "/api/openapi.json", "/metrics", "/mcp"):
            assert api.get(route, headers=stranger).status_code == 401
        assert api.get("/api/engines", headers={"Host": "rebound.example"}).status_code == 403
        assert api.get("/api/engines", headers={"Origin": "http://localhost:1"}).status_code == 403
        assert api.get("/api/engines", headers={"Origin": str(api.base_url)}).status_code == 200
        assert api.post("/api/db/query", content=b" " * (17 << 20)).status_code == 413
        assert api.post("/api/db/query", content=b"[" * 100000).status_code == 400
        assert "timeoutSeconds" in query(api, "SELECT 1", timeoutSeconds="soon")["error"]["message"]
        assert 'operation="engines",status="200"' in api.get("/metrics").text
        api.process.terminate()
        assert api.process.wait() == 0


def test_another_address_needs_tls_and_the_first_start_makes_a_token(querent, tmp_path):
    assert "TLS" in querent.run("serve", "--listen", "0.0.0.0", status=2).stderr
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(
        [*command.split(), "-keyout", tmp_path / "key", "-out", tmp_path / "cert"], check=True, capture_output=True
    )
    del querent.env["QUERENT_TOKEN"]
    port = free_port()
    with querent.start(
        "serve", "--port", port, "--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key"
    ) as server:
        try:
            announcement = server.stderr.readline()
            token = (querent.home / "token").read_text().strip()
            trust = ssl.create_default_context(cafile=tmp_path / "cert")
            assert httpx.get(
                f"https://localhost:{port}/api/engines", headers={"Authorization": f"Bearer {token}"}, verify=trust
            ).is_success
            assert token not in announcement and (querent.home / "token").stat().st_mode & 0o077 == 0
        finally:
            server.terminate()


def test_a_named_token_is_the_actor_until_it_is_revoked(querent, make_database):
    with querent.serve("--db", make_database("sqlite").url) as api:
        api.headers["Authorization"] = "Bearer " + querent.json("tokens", "add", "reports")["token"]
        assert rows(api, "SELECT 1") == [[1]]
        assert api.get("/api/audit").json()["events"][0]["actor"] == "reports"
        querent.run("tokens", "revoke", "reports")
        assert api.get("/api/audit").status_code == 401


def test_the_api_runs_no_command_and_opens_only_allowed_files(querent, make_database, tmp_path):
    sqlite, duckdb = make_database("sqlite"), make_database("duckdb")
    (tmp_path / "private.csv").write_text("secret\n")
    (sqlite.path.parent / "link").symlink_to(tmp_path / "private.csv")
    querent.configure(f'[server]\nfile_folders = ["{sqlite.path.parent}"]')
    with querent.serve() as api:

        def add(name, url, **fields):
            return api.post("/api/connections", json={"id": name, "url": url, **fields}).status_code

        assert (
            add("a", "mysql://127.0.0.1/", passwordCommand="true")
            == add("a", "mysql://127.0.0.1/?ssh=localhost")
            == 403
        )
        for outside in (
            querent.home / "querent.db",
            sqlite.path.parent / "../private.csv",
            sqlite.path.parent / "link",
        ):
            assert add("a", f"sqlite:{outside}") == 403
        assert add("lite", sqlite.url, allowWrites=True) == add("duck", duckdb.url, allowWrites=True) == 201
        assert query(api, f"VACUUM INTO '{tmp_path}/copy'", connectionId="lite")["error"]["code"] == "refused"
        assert "error" in query(api, f"SELECT * FROM read_text('{tmp_path}/private.csv')", connectionId="duck")
        assert "error" not in query(api, f"COPY (SELECT 1) TO '{duckdb.path.parent}/fine.csv'", connectionId="duck")


@pytest.mark.parametrize("engine", ENGINES)
def test_cancel_and_a_slow_query_blocks_no_other(querent, make_database, engine):
    with querent.serve("--db", make_database(engine, NUMBERED).url) as api, ThreadPoolExecutor() as pool:
        slow = pool.submit(query, api, ENDLESS, queryId="q", sessionId="tab")
        wait_for(lambda: api.get("/api/audit", params={"search": "t e WHERE"}).json()["events"])
        assert rows(api, "SELECT 42") == [[42]]
        assert cancel(api, "q") == "cancelled"
        assert slow.result()["error"]["code"] == "cancelled"
        assert cancel(api, "q") == "not-running"
        assert rows(api, "SELECT count(*) FROM t", sessionId="tab") == [[600]]


@pytest.mark.parametrize("text", ["SELECT SLEEP(82)", "SELECT id FROM t WHERE SLEEP(82) = 0"])
def test_a_cancelled_sleep_is_no_success(querent, mysql, text):
    with querent.serve("--db", mysql.database(NUMBERED).url) as api, ThreadPoolExecutor() as pool:
        slow = pool.submit(query, api, text, queryId="q")
        wait_for(lambda: mysql.running("SLEEP(82)"))
        assert cancel(api, "q") == "cancelled" == slow.result()["error"]["code"]
        assert mysql.running("SLEEP(82)") == 0


def test_a_late_cancel_never_hits_the_next_statement(querent, mysql):
    with querent.serve("--db", mysql.url()) as api, ThreadPoolExecutor() as pool:
        for n in range(40):
            racing = pool.submit(query, api, f"SELECT SLEEP({n % 8 / 1000})", queryId=f"q{n}", sessionId="tab")
            cancelling = pool.submit(cancel, api, f"q{n}")
            racing.result()
            assert rows(api, "SELECT SLEEP(0.01)", sessionId="tab") == [[0]]
            cancelling.result()


def test_a_client_that_leaves_cancels_its_read_but_not_its_write(querent, mysql):
    database = mysql.database(NUMBERED)
    with querent.serve("--db", database.url) as api:
        with send_and_hold(api, {"sql": "SELECT SLEEP(83)"}):
            wait_for(lambda: mysql.running("SLEEP(83)"))
        wait_for(lambda: not mysql.running("SLEEP(83)"))
        with send_and_hold(api, {"sql": "DELETE FROM t WHERE id = 1 AND SLEEP(0.6) = 0", "confirm": True}):
            wait_for(lambda: mysql.running("SLEEP(0.6)"))
        [entry] = wait_for(lambda: api.get("/api/history", params={"search": "DELETE"}).json()["history"])
        assert (entry["outcome"], entry["rows"]) == ("ok", 1)
        script = "DELETE FROM t WHERE id = 2 AND SLEEP(0.5) = 0; SELECT REPEAT('x', 9000) FROM t; DELETE FROM t LIMIT 1"
        with send_and_hold(api, {"sql": script, "confirm": True}):
            wait_for(lambda: mysql.running("SLEEP(0.5)"))
        [entry] = wait_for(lambda: api.get("/api/history", params={"search": "REPEAT"}).json()["history"])
        assert entry["outcome"] == "ok"
    assert database.sql("SELECT count(*) FROM t") == [(597,)]


def test_a_tab_keeps_its_state_and_nothing_leaks_through_the_pool(querent, mysql):
    database = mysql.database(NUMBERED)
    with querent.serve("--db", database.url) as api:
        assert query(
            api, "SET @a = 1; CREATE TEMPORARY TABLE mine (n INT); BEGIN; DELETE FROM t", sessionId="one", confirm=True
        )["inTransaction"]
        assert rows(api, "SELECT @a, (SELECT count(*) FROM t), count(*) FROM mine", sessionId="one") == [[1, 0, 0]]
        api.delete("/api/db/sessions/one", params={"connectionId": "default"})
        query(api, "SET @a = 2; USE mysql; BEGIN; SELECT nope")
        assert rows(api, "SELECT @a, count(*) FROM t") == [[None, 600]]
        query(api, "SELECT nope FROM t")
        database.sql("INSERT INTO t VALUES (601, 'new')")
        assert rows(api, "SELECT count(*) FROM t") == [[601]]


def test_a_lost_connection_is_reported_and_its_transaction_is_not_continued(querent, mysql):
    database = mysql.database(NUMBERED)
    with querent.serve("--db", mysql.url()) as api:

        def run_and_kill(text):
            [[thread]] = rows(api, f"{text}; SELECT CONNECTION_ID()", sessionId="tab")
            mysql.sql(f"KILL {thread}")
            wait_for(lambda: not mysql.sql(f"SELECT 1 FROM information_schema.processlist WHERE id = {thread}"))

        run_and_kill(f"USE {database.name}")
        reply = query(api, "SELECT DATABASE()", sessionId="tab")
        assert reply["results"][0]["rows"] == [[database.name]] and "lost" in reply["notices"][0]
        run_and_kill("BEGIN")
        assert "rolled back" in query(api, "DELETE FROM t", sessionId="tab", confirm=True)["error"]["message"]
        assert rows(api, "SELECT count(*) FROM t", sessionId="tab") == [[600]]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_idle_transaction_is_rolled_back_and_its_owner_told(querent, make_database, engine):
    querent.configure("[editor]\nidle_transaction_seconds = 0.2")
    with querent.serve("--db", make_database(engine, NUMBERED).url) as api:
        query(api, "BEGIN; DELETE FROM t", sessionId="tab", confirm=True)
        wait_for(lambda: api.get("/api/db/sessions/tab", params={"connectionId": "default"}).json()["rolledBack"])
        assert "idle" in query(api, "COMMIT", sessionId="tab")["error"]["message"]
        assert rows(api, "SELECT count(*) FROM t", sessionId="tab") == [[600]]


@pytest.mark.parametrize(
    ("script", "told", "left"),
    [
        ("LOCK TABLES t WRITE; DELETE FROM t WHERE id = 1", "table locks were released", 599),
        ("FLUSH TABLES t WITH READ LOCK", "table locks were released", 600),
        ("SET autocommit = 0; LOCK TABLES t WRITE; DELETE FROM t", "rolled back", 600),
    ],
)
def test_idle_table_locks_are_released_and_their_owner_told(querent, mysql, script, told, left):
    querent.configure("[editor]\nidle_transaction_seconds = 0.2")
    database = mysql.database(NUMBERED)
    with querent.serve("--db", database.url) as api:
        freed = "SET @kept = 7; LOCK TABLES t READ; UNLOCK TABLES; LOCK TABLES t READ; BEGIN; COMMIT"
        assert "error" not in query(api, freed, sessionId="other", confirm=True)
        assert "error" not in query(api, script, sessionId="tab", confirm=True)
        database.sql("SET lock_wait_timeout = 30; UPDATE t SET name = 'free' WHERE id = 2")
        assert told in query(api, "DELETE FROM t", sessionId="tab", confirm=True)["error"]["message"]
        assert rows(api, "SELECT count(*) FROM t", sessionId="tab") == [[left]]
        assert rows(api, "SELECT @kept", sessionId="other") == [[7]]


def test_the_statement_at_the_cursor_a_sort_and_a_plan(querent, postgres):
    with querent.serve("--db", postgres.database(NUMBERED).url) as api:
        assert rows(api, "SELECT $q$it's; fine$q$;\nDROP TABLE t;", cursor=12, confirm=True) == [["it's; fine"]]
        reply = query(api, "BEGIN;\nDELETE FROM t;\nCOMMIT;", cursor=2, confirm=True, sessionId="tab")
        assert (reply["statementsRun"], reply["inTransaction"]) == (1, True)
        assert rows(api, "SELECT id FROM t", sortColumn=1, sortDescending=True)[0] == [600]
        assert "Seq Scan" in rows(api, "SELECT name FROM t", explain=True)[0][0]
        query(api, "SELECT nope", sessionId="tab")
        assert "rolled back" in query(api, "COMMIT", sessionId="tab")["error"]["message"]


def test_a_name_is_never_unknown_from_a_stale_schema(querent, mysql):
    database = mysql.database(NUMBERED)
    with (
        ScriptedModel(sql("SELECT n FROM latest")) as model,
        querent.serve("--db", database.url, *model.options()) as api,
    ):

        def findings(text):
            return api.post("/api/db/check", json={"connectionId": "default", "sql": text}).json()["findings"]

        assert findings("SELECT n FROM fresh")[0]["kind"] == "unknown-table"
        assert mysql.logged(lambda: findings("SELECT id FROM t")) == ([], [])
        query(api, "CREATE TABLE fresh (n INT)", confirm=True)
        names = api.get("/api/db/schema", params={"connectionId": "default", "warm": True}).json()["tables"]
        assert [table["name"] for table in names] == ["fresh", "t"]
        database.sql("CREATE TABLE elsewhere (n INT)")
        assert findings("SELECT n FROM elsewhere") == []
        database.sql("CREATE TABLE latest (n INT)")
        assert finished(api, start(api))["answer"]["findings"] == [] and "fresh" in model.sent(0)
        names = api.get("/api/db/schema", params={"connectionId": "default", "namesOnly": True}).json()["tables"]
        assert [table["columns"] for table in names] == [[]] * 4


def test_an_export_that_fails_midway_does_not_end_as_if_whole(querent, make_database):
    with querent.serve("--db", make_database("sqlite", NUMBERED).url) as api:
        body = {"connectionId": "default", "format": "csv"}
        assert len(api.post("/api/db/export", json={**body, "sql": "SELECT * FROM t"}).text.splitlines()) == 601
        assert api.post("/api/db/export", json={**body, "sql": "SELECT nope"}).status_code == 400
        failing = "SELECT iif(a.id < 100, a.name, abs(-9223372036854775808 + a.id - a.id)) FROM t a CROSS JOIN t b"
        with pytest.raises(httpx.RemoteProtocolError):
            api.post("/api/db/export", json={**body, "sql": failing})
        reply = query(api, failing, unlimited=True)
        assert reply["error"]["code"] == "rejected" and reply["results"][0]["truncated"]


def start(api, **fields):
    body = {"connectionId": "default", "mode": "plan", "objective": "tidy up", **fields}
    started = api.post("/api/agent/runs", json=body)
    assert started.status_code == 202, started.text
    return f"/api/agent/runs/{started.json()['runId']}"


def finished(api, run):
    wait_for(lambda: api.get(run).json()["status"] != "running")
    return api.get(run).json()


def test_a_draft_is_in_the_answer_alone_and_the_run_survives_a_restart(querent, mysql):
    url = mysql.database(NUMBERED).url
    with (
        ScriptedModel(sql("DELETE FROM t WHERE nmae = 'marker'")) as model,
        querent.serve("--db", url, *model.options()) as api,
    ):
        run = start(api)
        events = api.get(f"{run}/events").text
        before = finished(api, run)
        assert "marker" in before["answer"]["statement"] and not before["answer"]["readOnly"]
        assert before["answer"]["findings"][0]["suggestions"][0] == "name"
        for elsewhere in (events, json.dumps(before["timeline"]), api.get("/api/agent/runs").text):
            assert "marker" not in elsewhere and "nmae" not in elsewhere
        api.put("/api/queries/mine", json={"sql": "SELECT 1"})
    with querent.serve("--db", url) as api:
        assert api.get(run).json() == before
        assert api.get(f"{run}/events", headers={"Last-Event-ID": "2"}).text == events[events.index("id: 3") :]
        assert api.get("/api/queries").json()["queries"][0]["sql"] == "SELECT 1"


def test_a_run_can_be_stopped_and_one_that_a_crash_cut_off_says_so(querent, make_database):
    url = make_database("sqlite", NUMBERED).url
    released = threading.Event()
    with ScriptedModel(lambda: released.wait(60) and "") as model:
        with querent.serve("--db", url, *model.options()) as api:
            stopped, crashed = start(api), start(api)
            wait_for(lambda: len(model.requests) == 2)
            assert rows(api, "SELECT 1") == [[1]]
            api.delete(stopped)
            assert finished(api, stopped)["status"] == "cancelled"
            api.process.kill()
        released.set()
    with querent.serve("--db", url) as api:
        assert api.get(crashed).json()["status"] == "interrupted"


def test_schemathesis_finds_no_fault(querent, make_database, tmp_path):
    with (
        ScriptedModel(sql("SELECT 1")) as model,
        querent.serve("--db", make_database("sqlite", NUMBERED).url, *model.options()) as api,
    ):
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "--config-file",
            Path(__file__).parent / "fixtures/schemathesis.toml",
        ]
        options = ["-H", f"Authorization: Bearer {TOKEN}", "--seed", "1", "--max-examples", "8"]
        done = subprocess.run(
            [*command, "run", f"{api.base_url}/api/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-8000:] + done.stderr


def test_found_rows_is_refused_in_a_session_whose_last_result_was_cut(querent, mysql):
    with querent.serve("--db", mysql.database(NUMBERED).url) as api:
        for text, count in [("SELECT SQL_CALC_FOUND_ROWS * FROM t", 600), ("SELECT * FROM t WHERE id < 10", 9)]:
            rows(api, "SELECT * FROM t", sessionId="s")
            assert "was cut" in query(api, "SELECT FOUND_ROWS()", sessionId="s")["error"]["message"]
            rows(api, text, sessionId="s")
            assert rows(api, "SELECT FOUND_ROWS()", sessionId="s") == [[count]]


def test_any_later_query_makes_found_rows_answerable_again(querent, mysql84):
    with querent.serve("--db", mysql84.database(f"{NUMBERED}; CREATE TABLE one SELECT 1 AS n").url) as api:
        for text, count in [("TABLE one", 1), ("SHOW TABLES", 2)]:
            rows(api, "SELECT * FROM t", sessionId="s")
            rows(api, text, sessionId="s")
            assert rows(api, "SELECT FOUND_ROWS()", sessionId="s") == [[count]]


def test_an_insert_export_leaves_its_session_reading_utf8(querent, mysql):
    database = mysql.database("CREATE TABLE t (jp TEXT CHARSET sjis); INSERT INTO t VALUES ('日'), ('本')")
    with querent.serve("--db", database.url) as api:
        for text in ["SELECT jp FROM t", "SELECT jp, (SELECT jp FROM t) FROM t", "SELECT nothing FROM t"]:
            api.post("/api/db/export", json={"connectionId": "default", "sessionId": "s", "format": "sql", "sql": text})
            assert rows(api, "SELECT jp FROM t", sessionId="s") == [["日"], ["本"]]


def test_names_are_looked_up_in_the_database_that_use_chose(querent, mysql):
    other = mysql.database("CREATE TABLE far (n INT); CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1")
    with querent.serve("--db", mysql.database(NUMBERED).url) as api:
        there = {"connectionId": "default", "database": other.name}

        def tables():
            return [each["name"] for each in api.get("/api/db/schema", params={**there, "warm": True}).json()["tables"]]

        def faults(text):
            return [each["name"] for each in api.post("/api/db/check", json={**there, "sql": text}).json()["findings"]]

        assert (tables(), faults("SELECT n, one() FROM far"), faults("SELECT 1 FROM t")) == (["far"], [], ["t"])
        offered = api.post("/api/db/complete", json={**there, "sql": "", "word": "fa"}).json()["completions"]
        assert [each["text"] for each in offered] == ["far"]
        rows(api, f"USE {other.name}; CREATE TABLE later (n INT)", confirm=True)
        assert tables() == ["far", "later"]
        assert api.get("/api/db/schema", params={**there, "database": "nowhere"}).status_code == 400


def test_a_name_that_leads_to_another_database_takes_nothing_meant_for_the_old(querent, make_database):
    with ScriptedModel(sql("SELECT 1")) as model:
        with querent.serve("--db", make_database("sqlite", NUMBERED).url, *model.options()) as api:
            run = finished(api, start(api))
            old = {"connectionId": "default", "connectionUrl": run["connectionUrl"]}
            assert rows(api, "SELECT 1", **old) == [[1]]
        with querent.serve("--db", make_database("duckdb", NUMBERED).url, *model.options()) as api:
            assert "another database" in query(api, "DELETE FROM t", confirm=True, **old)["error"]["message"]
            assert api.post("/api/db/export", json={**old, "sql": "SELECT 1", "format": "csv"}).status_code == 404
            assert api.post("/api/agent/runs", json={**old, "objective": "Why?"}).status_code == 404
            for earlier in (run["runId"], "last"):
                body = {"connectionId": "default", "objective": "And?", "continues": earlier}
                refused = api.post("/api/agent/runs", json=body)
                assert refused.status_code == 400 and "URL has changed" in refused.text
            new = {**old, "connectionUrl": api.get("/api/connections").json()["connections"][0]["url"]}
            assert [len(api.get("/api/agent/runs", params=each).json()["runs"]) for each in (old, new)] == [1, 0]


def test_a_store_of_format_1_keeps_its_runs(querent, make_database):
    querent.configure("")
    with closing(sqlite3.connect(querent.home / "querent.db")) as store:
        store.executescript((Path(__file__).parent / "fixtures/store_format_1.sql").read_text())
    with (
        ScriptedModel(sql("SELECT 2")) as model,
        querent.serve("--db", make_database("sqlite", NUMBERED).url, *model.options()) as api,
    ):
        listed = api.get("/api/agent/runs", params={"connectionId": "default", "connectionUrl": "any"}).json()["runs"]
        assert [run["runId"] for run in listed] == ["old"]
        assert finished(api, start(api, continues="old"))["status"] == "drafted"
        assert "SELECT 'earlier'" in model.sent()
