#!/usr/bin/env python3
"""Time `querent check --batch` beside sqlglot's parse and qualify, on the same statements and schemas.

    QUERENT_DATA=FOLDER bench/check.py

Ours is the whole process: starting, reading the dump, JSON in and out. sqlglot's is its two calls alone, with its
schema built beforehand. Each database's statements are repeated for ours, so that starting does not outweigh checking.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import sqlglot
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.program import Querent

REPEATS = 20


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


def querent_seconds(folder: Path, dump: Path, statements: list[str]) -> float:
    batch = folder / "batch.jsonl"
    batch.write_text("".join(json.dumps({"sql": statement}) + "\n" for statement in statements) * REPEATS)
    start = time.perf_counter()
    Querent(folder).run("check", "--schema", dump, "--batch", batch)
    return (time.perf_counter() - start) / REPEATS


def main(data: Path) -> None:
    for name in ("drafts.jsonl", "gold.jsonl"):
        by_dump: dict[Path, list[str]] = {}
        for case in map(json.loads, (data / name).read_text().splitlines()):
            by_dump.setdefault(data / "schemas" / f"{case['db']}.mysql.sql", []).append(case["sql"])
        with tempfile.TemporaryDirectory() as folder:
            ours = sum(querent_seconds(Path(folder), *item) for item in by_dump.items())
        theirs = sum(sqlglot_seconds(*item) for item in by_dump.items())
        each = 1e6 / sum(map(len, by_dump.values()))
        print(f"{name}: querent {ours * each:.0f} µs, sqlglot {theirs * each:.0f} µs, {theirs / ours:.0f} times")


if __name__ == "__main__":
    if folder := os.environ.get("QUERENT_DATA"):
        main(Path(folder))
    else:
        print("skipped: QUERENT_DATA names no folder")
