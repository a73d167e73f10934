"""`querent check --batch` beside sqlglot's parse and qualify, on the statements and schemas of QUERENT_DATA.

Ours is the whole process: starting, reading the dump, JSON in and out. sqlglot's is its two calls alone, with its
schema built beforehand. Each database's statements are repeated for ours, so that starting does not outweigh checking.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import sqlglot
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from harness import Figure, Lab, medians

REPEATS = 200


def sqlglot_seconds(dump: Path, statements: list[str]) -> float:
    tables = {
        table.this.name: {column.name: "text" for column in table.find_all(sqlglot.exp.ColumnDef)}
        for create in sqlglot.parse(dump.read_text(), read="mysql")
        if create and (table := create.this)
    }
    schema = MappingSchema(dict(tables), dialect="mysql")
    start = time.perf_counter()
    for statement in statements:
        with suppress(SqlglotError):
            qualify(sqlglot.parse_one(statement, read="mysql"), schema=schema, dialect="mysql")
    return time.perf_counter() - start


def querent_seconds(lab: Lab, dump: Path, statements: list[str]) -> float:
    batch = lab.folder / "batch.jsonl"
    batch.write_text("".join(json.dumps({"sql": statement}) + "\n" for statement in statements) * REPEATS)
    return medians(1, lab.ours("check", "--schema", dump, "--batch", batch))[0] / 1000 / REPEATS


def measure(lab: Lab) -> Iterator[Figure]:
    data = Path(os.environ.get("QUERENT_DATA", "."))
    if not (data / "drafts.jsonl").exists():
        print("check: skipped, as QUERENT_DATA names no folder", file=sys.stderr)
        return
    for name, kind in [("drafts.jsonl", "a model's draft"), ("gold.jsonl", "a reference query")]:
        by_dump: dict[Path, list[str]] = {}
        for case in map(json.loads, (data / name).read_text().splitlines()):
            by_dump.setdefault(data / "schemas" / f"{case['db']}.mysql.sql", []).append(case["sql"])
        ours = sum(querent_seconds(lab, *item) for item in by_dump.items())
        theirs = sum(sqlglot_seconds(*item) for item in by_dump.items())
        each = 1e6 / sum(map(len, by_dump.values()))
        yield Figure(f"Checking {kind}, CLI", ours * each, "sqlglot", theirs * each, 0.02, "µs")
