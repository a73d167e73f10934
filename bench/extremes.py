"""Inputs far beyond the usual, to show that nothing grows faster than its job."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from schemas import MYSQL

from harness import Figure, Lab, medians
from support.relay import Relay


def beside_mysql(lab: Lab, work: str, script: str, sql: str) -> Figure:
    database = lab.mysql.database(script)
    peer, client = lab.client(database, sql)
    ours, theirs = medians(5, lab.ours("run", "--db", database.url, "--json", "--unlimited", sql), client)
    return Figure(f"{work}, mysql, CLI", ours, peer, theirs, 1.25)


def wide_and_large_rows(lab: Lab) -> Iterator[Figure]:
    numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
    columns = ", ".join(f"CAST(i * {place} AS SIGNED) % 9973 AS c{place}" for place in range(1000))
    wide = f"CREATE TABLE t ENGINE = MyISAM {numbers.format(1000)} SELECT {columns} FROM n"
    yield beside_mysql(lab, "1,000 rows of 1,000 columns", wide, "SELECT * FROM t")
    large = f"CREATE TABLE t {numbers.format(20)} SELECT REPEAT(CONCAT('café \"', i % 10, '\" '), 1000000) AS c FROM n"
    yield beside_mysql(lab, "20 cells of 10 MB", large, "SELECT * FROM t")


def long_script(lab: Lab) -> Iterator[Figure]:
    database = lab.mysql.database("CREATE TABLE t (id INT, note TEXT) ENGINE = BLACKHOLE")
    script = lab.folder / "script.sql"
    statement = "INSERT INTO t VALUES " + ", ".join(f"({n}, 'it''s row {n}; of a long script')" for n in range(100))
    script.write_text(f"{statement};\n" * (100_000_000 // len(statement)))
    peer, client = lab.client(database, f"source {script}")
    ours, theirs = medians(3, lab.ours("run", "--db", database.url, "--yes", "--json", "-f", script), client)
    yield Figure("A script of 100 MB, each statement audited, mysql, CLI", ours, peer, theirs)


def far_database(lab: Lab) -> Iterator[Figure]:
    database = lab.tables("mysql", 1000)
    with Relay(lab.mysql, delay=0.02) as relay:
        for work, command, sql in [
            ("Fresh schema, 1,000 tables", ["schema"], MYSQL),
            ("`SELECT 1`", ["run", "SELECT 1"], "SELECT 1"),
        ]:
            peer, client = lab.client(database, sql, relay.port)
            ours, theirs = medians(7, lab.ours(*command, "--db", relay.url(database), "--json"), client)
            yield Figure(f"{work}, 20 ms away, mysql, CLI", ours, peer, theirs, 1.25)


def many_tables(lab: Lab) -> Iterator[Figure]:
    database = lab.tables("mysql", 20_000)
    peer, client = lab.client(database, MYSQL)
    ours, theirs = medians(3, lab.ours("schema", "--db", database.url, "--json"), client)
    yield Figure("Fresh schema, 20,000 tables, mysql, CLI", ours, peer, theirs, 1.25)


def long_audit_log(lab: Lab) -> Iterator[Figure]:
    query = lab.ours("run", "--db", lab.mysql.url(), "SELECT 1", "--json")
    [before] = medians(21, query)
    with closing(sqlite3.connect(lab.querent.home / "querent.db")) as store, store:
        store.execute(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)"
            " INSERT INTO audit (time, actor, connection, descriptor, decision, statement)"
            " SELECT datetime(), 'owner', 'shop', 'db.query.run', 'allow', 'SELECT * FROM t WHERE id = ' || i FROM n"
        )
    [after] = medians(21, query)
    yield Figure("`SELECT 1` after a million audit events, CLI", after, "before them", before)
    latest, search = medians(5, lab.ours("audit", "--json"), lab.ours("audit", "--json", "--search", "absent"))
    yield Figure("The latest 1,000 of those events, CLI", latest)
    yield Figure("A search through all of them, CLI", search)


def measure(lab: Lab) -> Iterator[Figure]:
    for part in (wide_and_large_rows, long_script, far_database, many_tables, long_audit_log):
        yield from part(lab)
