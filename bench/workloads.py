"""The benchmarks' databases, as scripts in each engine's dialect."""

import random

WORDS = [
    *("album", "berth", "cargo", "course", "crew", "depot", "fare", "flight", "guest", "harbor", "lease", "meter"),
    *("permit", "pilot", "recipe", "route", "sensor", "survey", "tariff", "tenant", "venue", "visit", "voyage"),
]
TYPES = ["INT", "BIGINT", "VARCHAR(60)", "DECIMAL(10,2)", "DATE", "TIME", "BOOLEAN", "JSON"]


def tables(engine: str, count: int, seed: int) -> str:
    """Each table has 6 to 26 columns and up to two parents; one in a hundred has 150 columns."""
    chance = random.Random(seed)
    types = [*TYPES, "ENUM('draft','live','gone')"] if engine == "mysql" else TYPES
    names: list[str] = []
    statements = []
    for number in range(count):
        name = "_".join([*chance.sample(WORDS, 2), str(number)])
        parts = ["id BIGINT PRIMARY KEY", "opened DATE NOT NULL"]
        for place in range(148 if number % 100 == 50 else chance.randint(4, 24)):
            parts.append(f"{'_'.join(chance.sample(WORDS, 2))}_{place} {chance.choice(types)}")
        parents = chance.sample(names, min(number, chance.randint(0, 2)))
        parts += [f"{parent}_id BIGINT" for parent in parents]
        parts += [f"FOREIGN KEY ({parent}_id) REFERENCES {parent} (id)" for parent in parents]
        if engine == "mysql":
            statements.append(f"CREATE TABLE {name} ({', '.join(parts)}, KEY (opened)) COMMENT 'Number {number}'")
        else:
            statements.append(f"CREATE TABLE {name} ({', '.join(parts)})")
            statements.append(f"CREATE INDEX {name}_opened ON {name} (opened)")
        names.append(name)
    return ";\n".join(statements)


def events(engine: str, rows: int) -> str:
    places = range(len(str(rows - 1)))
    number = " + ".join(f"d{place}.d * {10**place}" for place in places)
    digits = ", ".join(f"digits d{place}" for place in places)
    moment = {
        "mysql": "'2026-03-01' + INTERVAL n SECOND",
        "sqlite": "datetime('2026-03-01', n || ' seconds')",
    }.get(engine, "TIMESTAMP '2026-03-01' + n * INTERVAL '1 second'")

    def joined(*parts: str) -> str:
        return f"CONCAT({', '.join(parts)})" if engine == "mysql" else f"({' || '.join(parts)})"

    note = joined("'said \"'", "n * 31", "'\", then left the café at table '", "n % 97")
    payload = joined("'{\"n\": '", "n", "'}'") + ("::json" if engine == "postgres" else "")
    return f"""
        CREATE TABLE digits (d INT);
        INSERT INTO digits VALUES {", ".join(f"({digit})" for digit in range(10))};
        CREATE TABLE events (
            id BIGINT PRIMARY KEY, guest_id INT, kind VARCHAR(16), amount DECIMAL(12,2), ratio DOUBLE PRECISION,
            happened {"DATETIME" if engine == "mysql" else "TIMESTAMP"}, note VARCHAR(120), payload JSON);
        INSERT INTO events
        SELECT n, n % 7919, CASE n % 3 WHEN 0 THEN 'arrival' WHEN 1 THEN 'order' ELSE 'exit' END, n % 50000 / 100.0,
            n / 13e0, {moment}, CASE WHEN n % 10 > 0 THEN {note} END, {payload}
        FROM (SELECT {number} AS n FROM {digits}) numbers WHERE n < {rows} ORDER BY n;
        DROP TABLE digits{"; ANALYZE" if engine == "postgres" else ""}"""
