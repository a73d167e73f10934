from concurrent.futures import ThreadPoolExecutor

import pytest

from support.samples import ENGINES, NUMBERED
from support.servers import wait_for

UNTIDY = (
    f"{NUMBERED}; CREATE TABLE heap (a INT, b INT); CREATE INDEX narrow ON heap (a); CREATE INDEX broad ON heap (a, b)"
)
READINGS = {"sessions", "slowQueries", "tableStats", "indexStats", "storage", "health"}


def operate(querent, url):
    report = querent.json("operate", "--db", url)
    report["causes"] = {(gap["reading"], gap.get("figure")): gap["cause"] for gap in report["unmeasured"]}
    report["rules"] = {}
    for observation in report["observations"]:
        report["rules"].setdefault(observation["rule"], []).append(observation["message"])
    return report


@pytest.mark.parametrize("engine", ENGINES)
def test_each_reading_is_there_or_unmeasured(querent, make_database, engine):
    report = operate(querent, make_database(engine, UNTIDY).url)
    assert set(report["readings"]) ^ {reading for reading, figure in report["causes"] if figure is None} == READINGS
    assert {"tableStats", "indexStats", "storage", "health"} <= set(report["readings"])
    assert not any(
        word in cause.lower()
        for cause in report["causes"].values()
        for word in ("syntax", "error", "unknown", "illegal")
    )
    assert [message.split()[0].split(".")[1] for message in report["rules"]["no-primary-key"]] == ["heap"]
    assert [message.split()[1] for message in report["rules"]["redundant-index"]] == ["narrow"]


def test_mysql_counters(querent, mysql84):
    database = mysql84.database(
        f"{UNTIDY}; CREATE TABLE small (id TINYINT UNSIGNED AUTO_INCREMENT PRIMARY KEY); INSERT INTO small VALUES (1)"
    )
    database.sql("SELECT auto_increment FROM information_schema.tables WHERE table_name = 'small'")
    database.sql("INSERT INTO small VALUES (250); SELECT count(*) FROM t a, t b WHERE a.name = CONCAT(b.name, 'x')")
    report = operate(querent, database.url)
    assert "251" in report["rules"]["auto-increment"][0] and "255" in report["rules"]["auto-increment"][0]
    assert "CONCAT" in report["rules"]["full-scan"][0]
    assert "broad" in report["rules"]["unused-index"][0] and "counter covers" in report["rules"]["unused-index"][0]
    health = report["readings"]["health"]
    assert 0 < health["cacheHitRatio"] <= 1 and 0 < health["bufferPoolUsage"] <= 1 and health["queriesPerSecond"] > 0
    assert (
        "replicationLagSeconds" not in health and "not a replica" in report["causes"]["health", "replicationLagSeconds"]
    )


def test_without_performance_schema_usage_is_unmeasured_and_not_zero(querent, mariadb):
    report = operate(querent, mariadb.database(UNTIDY).url)
    assert (
        report["causes"]["slowQueries", None] == report["causes"]["indexStats", "reads"] == "performance_schema is off"
    )
    assert (
        not any("reads" in index for index in report["readings"]["indexStats"])
        and "unused-index" not in report["rules"]
    )


def test_without_process_other_sessions_are_unmeasured(querent, mysql):
    database = mysql.database(UNTIDY)
    user = f"plain_{database.name}"
    database.sql(f"CREATE USER {user}@'127.0.0.1'; GRANT SELECT ON {database.name}.* TO {user}@'127.0.0.1'")
    report = operate(querent, mysql.url(database.name, user))
    assert "PROCESS" in report["causes"]["sessions", "otherAccounts"]
    assert ("slowQueries", None) in report["causes"] and report["readings"]["tableStats"]


@pytest.mark.parametrize("engine", ["mysql84", "mariadb", "postgres"])
def test_a_lock_wait_names_its_holder(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    with ThreadPoolExecutor() as pool, database.server.connect(database.name) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("UPDATE t SET name = 'held' WHERE id = 1")
        cursor.execute("SELECT pg_backend_pid()" if engine == "postgres" else "SELECT CONNECTION_ID()")
        pool.submit(database.sql, "UPDATE t SET name = 'waiting' WHERE id = 1")
        held = f"session {cursor.fetchone()[0]} holds"
        assert wait_for(lambda: held in operate(querent, database.url)["report"], pause=0.2)


def test_a_unique_key_is_no_primary_key_and_an_invisible_index_covers_nothing(querent, mysql):
    hidden = "IGNORED" if "MariaDB" in mysql.sql("SELECT VERSION()")[0][0] else "INVISIBLE"
    database = mysql.database(f"CREATE TABLE u (id INT NOT NULL UNIQUE, a INT, b INT, KEY (a), KEY ab (a, b) {hidden})")
    rules = operate(querent, database.url)["rules"]
    assert "no-primary-key" in rules and "redundant-index" not in rules


def test_postgres_indexes_that_only_look_alike_are_not_redundant(querent, postgres):
    keys = ["(a)", "(a text_pattern_ops)", '(a COLLATE "C")', "(b)", "(b) INCLUDE (c)", "(c NULLS FIRST)", "(c, b)"]
    indexes = "; ".join(f"CREATE INDEX ON t {key}" for key in keys)
    database = postgres.database(f"CREATE TABLE t (a text, b int, c int); {indexes}; CREATE INDEX spare ON t (c)")
    assert [message.split()[1] for message in operate(querent, database.url)["rules"]["redundant-index"]] == ["spare"]


def test_a_transactions_age_does_not_depend_on_the_servers_time_zone(querent, mysql):
    database = mysql.database(NUMBERED)
    with mysql.connect(database.name) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("UPDATE t SET name = 'held' WHERE id = 1")
        cursor.execute("SET GLOBAL time_zone = '+12:34'")

        def ages():
            sessions = operate(querent, database.url)["readings"]["sessions"]
            return [s["transactionSeconds"] for s in sessions if "transactionSeconds" in s]

        try:
            assert all(0 <= age < 600 for age in wait_for(ages, pause=0.2))
        finally:
            cursor.execute("SET GLOBAL time_zone = DEFAULT")
