#!/usr/bin/env python3
"""Time Querent's share of a plan run on a warm server, beside a fresh read of the same schema.

    bench/plan_run.py DATABASE_URL

The model is a script that answers at once, so the whole of a run's time is counted as ours.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.program import Querent
from support.scripted_model import ScriptedModel


def median_milliseconds(work: Callable[[int], object], rounds: int) -> float:
    """The first round warms up."""
    times = []
    for number in range(rounds + 1):
        start = time.perf_counter()
        work(number)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main(url: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        querent = Querent(Path(home))
        tables = [table["name"] for table in querent.json("schema", "--db", url)["tables"]]
        fresh = median_milliseconds(lambda _: querent.run("schema", "--db", url, "--json"), 5)
        with (
            ScriptedModel(f"SELECT COUNT(*) FROM {tables[0]}") as model,
            querent.serve("--db", url, *model.options()) as client,
        ):

            def plan(number: int) -> None:
                objective = f"How many {tables[number % len(tables)].replace('_', ' ')} rows were made last month?"
                request = {"connectionId": "default", "mode": "plan", "objective": objective}
                run = client.post("/api/agent/runs", json=request).json()["runId"]
                if '"drafted"' not in client.get(f"/api/agent/runs/{run}/events", timeout=900).text:
                    sys.exit("the run gave no draft")

            ours = median_milliseconds(plan, 21)
    print(f"{len(tables)} tables: plan run {ours:.1f} ms, fresh schema {fresh:.0f} ms, share {ours / fresh:.3f}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
