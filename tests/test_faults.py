"""Querent itself under stress: killed, short of disk or memory, sharing its store, and crowded."""

import itertools
import json
import random
import resource
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

import pytest

from support.program import SANITIZED, TOKEN, megabytes
from support.samples import NUMBERED


def short_and_long(name, short, long):
    return pytest.mark.parametrize(name, [short, pytest.param(long, marks=pytest.mark.long)])


class Client(HTTPConnection):
    """Light enough for hundreds to keep a server busy."""

    def __init__(self, api):
        super().__init__("127.0.0.1", api.base_url.port, timeout=120)

    def send_query(self, sql, **fields):
        body = json.dumps({"connectionId": "default", "sql": sql, **fields})
        self.request("POST", "/api/db/query", body, {"Authorization": f"Bearer {TOKEN}"})

    def query(self, sql, **fields):
        self.send_query(sql, **fields)
        return json.load(self.getresponse())


def audited(querent):
    events = querent.json("audit", "--descriptor", "db.query.run", "--limit", 10**8)["events"]
    return [event["statement"] for event in events]


@short_and_long("kills", 10, 200)
def test_after_kill_9_the_store_is_whole_and_all_that_ran_is_audited(querent, mariadb, kills):
    database = mariadb.database()
    numbers, chance = itertools.count(), random.Random(9)

    def load(api):
        with closing(Client(api)) as client, suppress(OSError, HTTPException):
            while True:
                assert "error" not in client.query(f"SELECT {next(numbers)} AS marked LIMIT 1")

    def crash_repeatedly():
        for _ in range(kills):
            with querent.serve("--db", database.url) as api, ThreadPoolExecutor() as pool:
                loads = pool.map(load, [api] * 4)
                time.sleep(chance.uniform(0, 0.2))
                api.process.kill()
                list(loads)

    _, log = mariadb.logged(crash_repeatedly)
    ran = {text[text.index("SELECT") :] for text in log if "marked" in text}
    assert ran and ran <= set(audited(querent))
    with closing(sqlite3.connect(querent.home / "querent.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_disk_that_takes_no_more_stops_operations(querent, mariadb):
    database = mariadb.database(NUMBERED)
    with querent.serve("--db", database.url) as api, closing(Client(api)) as client:
        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        failure = client.query("DELETE FROM t", confirm=True)["error"]
        assert "audit record could not be written" in failure["message"]
        assert database.sql("SELECT COUNT(*) FROM t") == [(600,)]
        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert client.query("DELETE FROM t", confirm=True)["results"][0]["affectedRows"] == 600


def test_commands_and_a_server_share_one_store(querent, mariadb):
    database = mariadb.database()
    with querent.serve("--db", database.url) as api, closing(Client(api)) as client, ThreadPoolExecutor(4) as pool:
        commands = [pool.submit(querent.run, "run", "--db", database.url, f"DO {n}", "--yes") for n in range(30)]
        served = 0
        while not all(command.done() for command in commands):
            assert "error" not in client.query("SELECT 1")
            served += 1
        assert all(command.result() for command in commands)
    assert len(audited(querent)) == 30 + served


@short_and_long("seconds", 3, 600)
def test_two_hundred_clients_get_right_answers_in_flat_memory(querent, mariadb, seconds):
    database = mariadb.database(NUMBERED)
    mariadb.sql("FLUSH STATUS")
    with querent.serve("--db", database.url) as api, ThreadPoolExecutor(200) as pool:

        def work(number):
            with closing(Client(api)) as client:
                while time.monotonic() < end:
                    answer = client.query(f"SELECT id FROM t, (SELECT SLEEP(0.05)) s WHERE id > {number} ORDER BY id")
                    assert "error" not in answer and answer["results"][0]["rows"][0] == [number + 1]

        end = time.monotonic() + seconds
        workers = pool.map(work, range(200))
        time.sleep(seconds / 3)
        early = megabytes(api.process.pid)
        list(workers)
        assert SANITIZED or megabytes(api.process.pid, "VmHWM") < early + 10
    # MySQL allows 151 by default, and most of those are meant for others.
    assert int(mariadb.sql("SHOW STATUS LIKE 'Max_used_connections'")[0][1]) < 100


def test_slow_readers_hold_neither_memory_nor_others_up(querent, mariadb):
    with querent.serve("--db", mariadb.database(NUMBERED).url) as api:
        readers = [Client(api) for _ in range(8)]
        for reader in readers:
            reader.send_query("SELECT a.id, repeat(b.name, 300) FROM t a, t b", unlimited=True)
        responses = [reader.getresponse() for reader in readers]
        assert "error" not in Client(api).query("SELECT 1")
        assert len(json.load(responses[0])["results"][0]["rows"]) == 100000
        assert SANITIZED or megabytes(api.process.pid, "VmHWM") < 40
        api.process.terminate()
        assert api.process.wait() == 0


def test_huge_and_deep_bodies_are_refused_under_a_memory_cap(querent, mariadb):
    with querent.serve("--db", mariadb.database(NUMBERED).url) as api:
        if not SANITIZED:
            resource.prlimit(api.process.pid, resource.RLIMIT_DATA, (256 << 20,) * 2)
        for route in ("/api/db/query", "/mcp"):
            assert api.post(route, content=b"[" * 8_000_000).status_code == 400
            assert api.post(route, content=b" " * 20_000_000).status_code == 413
        deep = "SELECT " + "(" * 500_000 + "1" + ")" * 500_000
        report = api.post("/api/db/check", json={"connectionId": "default", "sql": deep}).json()
        assert not report["checked"] and not report["readOnly"]
        assert "error" not in Client(api).query("SELECT 1")
