"""MCP on stdio, and the query route, beside DBHub: both on MySQL 8.4, through an account that may only read."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from harness import Command, Figure, Lab, medians, megabytes
from support.program import BINARY, TOKEN, Querent
from support.servers import TOOLS

QUERIES = {"`SELECT 1`": ("SELECT 1", 1, 1.0), "500 rows": ("SELECT * FROM events LIMIT 500", 500, 0.5)}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


class Server(subprocess.Popen[bytes]):
    """An MCP server that has answered `initialize`. Replies are timed unparsed, so that the client costs little."""

    def __init__(self, command: Command, env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        super().__init__(list(map(str, command)), 1 << 20, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)
        assert "result" in json.loads(self.asker("initialize", HELLO)())

    def asker(self, method: str, params: object) -> Callable[[], bytes]:
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"

        def ask() -> bytes:
            assert self.stdin and self.stdout
            self.stdin.write(line)
            self.stdin.flush()
            return bytes(self.stdout.readline())

        return ask

    def query(self, tool: str, sql: str) -> Callable[[], bytes]:
        return self.asker("tools/call", {"name": tool, "arguments": {"sql": sql}})


def poster(connection: socket.socket, sql: str) -> Callable[[], bytes]:
    body = json.dumps({"connectionId": "default", "sql": sql})
    head = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n"
    request = f"POST /api/db/query HTTP/1.1\r\n{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
    replies = connection.makefile("rb", 1 << 20)

    def post() -> bytes:
        connection.sendall(request)
        fields = b"".join(iter(replies.readline, b"\r\n")).partition(b"Content-Length:")[2]
        if fields:
            return replies.read(int(fields.split()[0]))
        parts = []
        while size := int(replies.readline(), 16):
            parts.append(replies.read(size + 2)[:size])
        replies.readline()
        return b"".join(parts)

    return post


def text_of(reply: bytes) -> Any:
    return json.loads(json.loads(reply)["result"]["content"][0]["text"])


def repeat(work: Callable[[], object], times: int) -> None:
    for _ in range(times):
        work()


def each_of_many(*works: Callable[[], object]) -> list[float]:
    """Timed in runs without a pause, so that what a server does after replying counts too."""
    for work in works:
        repeat(work, 1000)
    return [taken / 20 for taken in medians(60, *(partial(repeat, work, 20) for work in works))]


def measure(lab: Lab) -> Iterator[Figure]:
    database = lab.events("mysql", 100000)
    database.sql(f"CREATE USER reader@'127.0.0.1'; GRANT SELECT, SHOW VIEW ON {database.name}.* TO reader@'127.0.0.1'")
    reader = lab.mysql.url(database.name, "reader")
    querent = Querent(lab.folder / "mcp")
    querent.configure("[auto]\nstatement_rows = 500")
    ours = [BINARY, "mcp", "--db", database.url, "--agent-url", reader]
    dbhub = [TOOLS / "node/bin/node", TOOLS / "dbhub/node_modules/.bin/dbhub", "--transport=stdio"]
    theirs = [*dbhub, f"--dsn={reader}"]
    read_only = lab.folder / "dbhub.toml"
    read_only.write_text(
        f'[[sources]]\nid = "db"\ndsn = "{reader}"\n[[tools]]\nname = "execute_sql"\nsource = "db"\nreadonly = true\n'
    )
    started: list[Server] = []

    def start(command: Command) -> None:
        started.append(Server(command, querent.env))

    try:
        our_start, their_start = medians(7, partial(start, ours), partial(start, theirs))
        yield Figure("MCP: start to first reply", our_start, "DBHub", their_start, 0.05)
        start([*dbhub, f"--config={read_only}"])
        us, them, them_read_only = started[-3:]
        us.query("run_read_query", "SELECT 1")()
        them.query("execute_sql", "SELECT 1")()
        time.sleep(1)
        yield Figure("MCP: idle memory", megabytes(us.pid), "DBHub", megabytes(them.pid), 25, "MB", outright=True)
        with querent.serve("--db", reader) as api, socket.create_connection(("127.0.0.1", api.base_url.port)) as http:
            for work, (sql, rows, target) in QUERIES.items():
                by_mcp, by_http = us.query("run_read_query", sql), poster(http, sql)
                by_peer, by_read_only = them.query("execute_sql", sql), them_read_only.query("execute_sql", sql)
                assert len(text_of(by_mcp())["rows"]) == len(json.loads(by_http())["results"][0]["rows"]) == rows
                assert all(text_of(by())["data"]["statements"][0]["count"] == rows for by in (by_peer, by_read_only))
                mcp_time, http_time, peer_time, read_only_time = each_of_many(by_mcp, by_http, by_peer, by_read_only)
                yield Figure(f"MCP: {work}", mcp_time, "DBHub", peer_time, target)
                yield Figure(f"MCP: {work}", mcp_time, "DBHub, read-only", read_only_time)
                yield Figure(f"HTTP: {work}", http_time, "DBHub", peer_time, target)
    finally:
        for server in started:
            server.terminate()
            server.communicate()
