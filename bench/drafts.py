#!/usr/bin/env python3
"""Compare Querent's drafts with those of one plain prompt, from the same model.

    bench/drafts.py URL MODEL [--tuning] [--only plain|querent]

URL is that of an OpenAI-compatible server, with its /v1. QUERENT_DATA names the folder of Spider's questions and
SQLite files. Both sides are judged here, by SQLite and by the same comparison of rows.
"""

import argparse
import json
import os
import random
import re
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

DATA = Path(os.environ.get("QUERENT_DATA", "."))
BINARY = os.environ.get("QUERENT_BIN", "build/release/querent")
Row = tuple[object, ...]
Item = dict[str, str]


def rows_of(database: str, sql: str) -> list[Row]:
    with closing(sqlite3.connect(f"file:{DATA}/sqlite/{database}.sqlite?mode=ro", uri=True)) as connection:
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        deadline = time.process_time() + 10
        connection.set_progress_handler(lambda: time.process_time() > deadline, 100_000)
        return connection.execute(sql).fetchall()


def plain_drafts(url: str, model: str, items: list[Item]) -> list[str]:
    tables = rows_of(items[0]["db"], "SELECT sql FROM sqlite_master WHERE type = 'table'")
    schema = "\n".join(f"{sql};" for (sql,) in tables)
    drafts = []
    for item in items:
        prompt = f"{schema}\n\nWrite one SQLite query, in a ```sql block, that answers: {item['question']}"
        body = {"model": model, "messages": [{"role": "user", "content": prompt}], "temperature": 0, "max_tokens": 400}
        # The explanation that follows the block would only cost time.
        body["stop"] = ["\n```\n"]
        request = urllib.request.Request(
            f"{url}/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as response:
            reply = json.load(response)["choices"][0]["message"]["content"]
        block = re.search(r"```(?:sql\w*)?(.*?)(?:```|$)", reply, re.DOTALL)
        drafts.append(block[1].strip() if block else reply)
    return drafts


def querent_drafts(url: str, model: str, items: list[Item]) -> list[str]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text("[model]\nwindow = 4096\n")
        done = subprocess.run(
            [
                BINARY,
                "eval",
                "-",
                "--db",
                f"sqlite:{DATA}/sqlite/{items[0]['db']}.sqlite",
                "--model-url",
                url,
                "--model",
                model,
                "--json",
            ],
            input="".join(json.dumps(item) + "\n" for item in items),
            env={**os.environ, "QUERENT_HOME": home},
            capture_output=True,
            text=True,
            check=True,
        )
    return [result["statement"] or "" for result in json.loads(done.stdout)["results"]]


def verdict(item: Item, draft: str) -> str:
    """Columns may come in any order, and rows too unless the reference sorts them."""
    if not draft:
        return "no statement"
    try:
        results = [rows_of(item["db"], sql) for sql in (item["sql"], draft)]
    except sqlite3.Error:
        return "rejected"
    wanted, got = ([sorted(map(str, row)) for row in rows] for rows in results)
    same = wanted == got if "order by" in item["sql"].lower() else sorted(wanted) == sorted(got)
    return "right" if same else "wrong"


def questions(tuning: bool) -> list[Item]:
    """Tuned on were the first 150, and all that share no query with the first 200. Spider words most queries twice."""
    items = [json.loads(line) for line in (DATA / "gold.sqlite.jsonl").read_text().splitlines()]
    random.Random(0).shuffle(items)
    early = {item["sql"] for item in items[:200]}
    return [item for place, item in enumerate(items) if (place < 150 or item["sql"] not in early) == tuning]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--tuning", action="store_true", help="the questions to tune on, not the held-out ones")
    parser.add_argument("--questions", type=int, help="only the first so many")
    parser.add_argument("--only", choices=["plain", "querent"])
    parser.add_argument("--jobs", type=int, default=5, help="databases at once; give the server as many slots")
    options = parser.parse_args()

    items = questions(options.tuning)[: options.questions]
    databases = [database for database, _ in Counter(item["db"] for item in items).most_common()]
    groups = [[item for item in items if item["db"] == database] for database in databases]
    for side, draft_all in {"plain": plain_drafts, "querent": querent_drafts}.items():
        if options.only not in (None, side):
            continue
        verdicts: Counter[str] = Counter()
        with ThreadPoolExecutor(options.jobs) as pool:
            drafted = pool.map(partial(draft_all, options.url, options.model), groups)
            for group, drafts in zip(groups, drafted, strict=True):
                for item, draft in zip(group, drafts, strict=True):
                    verdicts[judged := verdict(item, draft)] += 1
                    print(json.dumps({"side": side, **item, "draft": draft, "verdict": judged}), flush=True)
        print(json.dumps({"side": side, "questions": len(items), **verdicts}))


if __name__ == "__main__":
    main()
