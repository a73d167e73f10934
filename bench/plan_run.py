"""Querent's share of a plan run on a warm server, beside a fresh read of the same schema.

The model is a script that answers at once, so the whole of a run's time is counted as ours.
"""

import itertools
from collections.abc import Iterator

from harness import Figure, Lab, medians
from support.scripted_model import ScriptedModel


def measure(lab: Lab) -> Iterator[Figure]:
    url = lab.tables("mysql", 5000 * lab.scale).url
    tables = [table["name"] for table in lab.querent.json("schema", "--db", url)["tables"]]
    topics = itertools.cycle(tables[::97])
    with (
        ScriptedModel(f"SELECT COUNT(*) FROM {tables[0]}") as model,
        lab.querent.serve("--db", url, *model.options()) as api,
    ):

        def plan() -> None:
            objective = f"How many {next(topics).replace('_', ' ')} rows were opened last month?"
            run = api.post("/api/agent/runs", json={"connectionId": "default", "mode": "plan", "objective": objective})
            assert '"drafted"' in api.get(f"/api/agent/runs/{run.json()['runId']}/events", timeout=1800).text

        ours, fresh = medians(15, plan, lab.ours("schema", "--db", url, "--json"))
    yield Figure(f"Our share of a plan run, {len(tables):,} tables, HTTP", ours, "a fresh schema", fresh, 0.1)
