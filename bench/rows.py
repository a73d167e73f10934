"""Large results and exports beside each engine's own client, and the server's memory meanwhile."""

from collections.abc import Iterator

from harness import Figure, Lab, medians, megabytes

SOME = "SELECT * FROM events LIMIT 100000"
ALL = "SELECT * FROM events"


def through_http(lab: Lab, rows: int) -> Iterator[Figure]:
    database = lab.events("mysql", rows)
    with lab.querent.serve("--db", database.url) as api:
        yield Figure("Server's memory, idle", megabytes(api.process.pid), target=25, unit="MB")
        for work, route, sql, target in [
            ("100,000 rows as JSON", "query", SOME, 1.25),
            (f"{rows:,} rows exported as CSV", "export", ALL, 1.1),
        ]:
            peer, client = lab.client(database, sql)
            request = lab.curl(api, f"/api/db/{route}", {"connectionId": "default", "sql": sql, "format": "csv"})
            ours, theirs = medians(7, request, client)
            yield Figure(f"{work}, mysql, HTTP", ours, peer, theirs, target)
        yield Figure("Server's memory, at its peak", megabytes(api.process.pid, "VmHWM"), target=40, unit="MB")


def measure(lab: Lab) -> Iterator[Figure]:
    rows = 1_000_000 * lab.scale
    for engine in ("mysql", "postgres", "sqlite", "duckdb"):
        database = lab.events(engine, rows)
        peer, client = lab.client(database, SOME)
        ours, theirs = medians(9, lab.ours("run", "--db", database.url, "--json", SOME), client)
        yield Figure(f"100,000 rows as JSON, {engine}, CLI", ours, peer, theirs, 1.25)
        peer, client = lab.client(database, ALL)
        ours, theirs = medians(5, lab.ours("export", "--db", database.url, "--format", "csv", ALL), client)
        yield Figure(f"{rows:,} rows exported as CSV, {engine}, CLI", ours, peer, theirs, 1.1)
    yield from through_http(lab, rows)
