"""What the benchmarks share: servers with data in them, timing beside a peer, and the table of results."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import workloads

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.files import DuckDBFile, SQLiteFile
from support.program import BINARY, Querent
from support.program import megabytes as megabytes
from support.servers import MYSQL_BIN, TOOLS, MySQL, Postgres

Command = Sequence[object]
# Work that takes long varies little, and gets fewer rounds.
SECONDS_FOR_ROUNDS = 30
FEWEST_ROUNDS = 2


@dataclass
class Figure:
    """`target` is the most that ours may be: as a multiple of the peer's figure, or outright where there is no peer.
    With `outright`, the peer is only for comparison."""

    work: str
    ours: float
    peer: str = ""
    theirs: float = 0
    target: float = 0
    unit: str = "ms"
    outright: bool = False

    def row(self) -> str:
        by_ratio = bool(self.peer) and not self.outright
        judged = self.ours / self.theirs if by_ratio else self.ours
        cells = [self.work, f"{rounded(self.ours)} {self.unit}"]
        cells += (
            [f"{self.peer} {rounded(self.theirs)} {self.unit}", f"{self.ours / self.theirs:.3g}"]
            if self.peer
            else ["", ""]
        )
        target = f"{self.target:g}" + ("" if by_ratio else f" {self.unit}") + (", missed" * (judged > self.target))
        return "| " + " | ".join([*cells, target if self.target else ""]) + " |"


def rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def print_table(figures: Iterable[Figure]) -> None:
    print("| Work | Querent | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for figure in figures:
        print(figure.row(), flush=True)


def medians(rounds: int, *works: Callable[[], object]) -> list[float]:
    """Milliseconds for each work, after one warm-up. They take turns, so that a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in works]
    deadline = time.perf_counter() + SECONDS_FOR_ROUNDS
    for done in range(rounds + 1):
        if done > FEWEST_ROUNDS and time.perf_counter() > deadline:
            break
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(1000 * (time.perf_counter() - start))
    return [statistics.median(taken[1:]) for taken in times]


class Lab(ExitStack):
    """Starts each server, and fills each database, on first use."""

    def __init__(self, seed: int = 1, scale: int = 1) -> None:
        super().__init__()
        self.seed = seed
        self.scale = scale
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.querent = Querent(self.folder / "home")
        self.databases: dict[tuple[str, str], Any] = {}

    @cached_property
    def mysql(self) -> Any:
        return self.enter_context(MySQL("mysql", "--innodb-buffer-pool-size=2G", "--innodb-file-per-table=0"))

    @cached_property
    def postgres(self) -> Any:
        return self.enter_context(Postgres("-c", "shared_buffers=1GB", "-c", "max_locks_per_transaction=4096"))

    def tables(self, engine: str, count: int) -> Any:
        """A database of that many empty tables, with keys and indexes."""
        return self.database(engine, f"tables{count}", lambda: workloads.tables(engine, count, self.seed))

    def events(self, engine: str, rows: int) -> Any:
        """A database with the table `events`, of that many rows of mixed types."""
        return self.database(engine, f"events{rows}", lambda: workloads.events(engine, rows))

    def database(self, engine: str, name: str, script: Callable[[], str]) -> Any:
        if (engine, name) not in self.databases:
            if engine in ("mysql", "postgres"):
                made = getattr(self, engine).database(name=name)
                # MySQL takes quadratic time over one long text of statements.
                statements = script().split(";\n")
                for start in range(0, len(statements), 50):
                    made.sql(";".join(statements[start : start + 50]))
            else:
                file = SQLiteFile if engine == "sqlite" else DuckDBFile
                made = file(self.folder / f"{name}.{engine}", f"BEGIN; {script()}; COMMIT")
            self.databases[engine, name] = made
        return self.databases[engine, name]

    def runner(self, command: Command) -> Callable[[], object]:
        """Runs `command` each time that it is called, dropping its output."""
        arguments = list(map(str, command))
        return lambda: subprocess.run(arguments, env=self.querent.env, stdout=subprocess.DEVNULL, check=True)

    def ours(self, *arguments: object) -> Callable[[], object]:
        return self.runner([BINARY, *arguments])

    def curl(self, api: Any, route: str, body: object = None) -> Callable[[], object]:
        """A request to a running server, by a client that is too quick to count."""
        options = ["--silent", "--fail", "--noproxy", "*", "--header", f"Authorization: {api.headers['Authorization']}"]
        return self.runner(
            ["curl", *options, *(["--json", json.dumps(body)] if body else []), f"{api.base_url}{route}"]
        )

    def client(self, database: Any, sql: str, port: int = 0) -> tuple[str, Callable[[], object]]:
        """The engine's own client, in its quickest form of output, and its name."""
        command: Command
        if database.type == "mysql":
            login = ["-h127.0.0.1", f"-P{port or self.mysql.port}", "-uroot", "--ssl-mode=DISABLED", database.name]
            options = ["--quick", "--batch", "--default-character-set=utf8mb4"]
            command = [MYSQL_BIN / "mysql", "--no-defaults", *options, *login, "-e", sql]
        elif database.type == "postgres":
            command = [self.postgres.bin / "psql", "--no-psqlrc", "--csv", database.url, "--command", sql]
        else:
            program = "sqlite3" if database.type == "sqlite" else TOOLS / "duckdb/bin/duckdb"
            command = [program, "-readonly", "-csv", database.path, sql]
        return f"`{Path(str(command[0])).name}`", self.runner(command)
