import sqlite3
from contextlib import closing

import pytest

from support.samples import ENGINES
from support.scripted_model import ScriptedModel, sql

KEYS = f"""
    CREATE TABLE a (id INT PRIMARY KEY);
    CREATE TABLE b (x INT NOT NULL, y INT NOT NULL, PRIMARY KEY (x, y));
    CREATE TABLE c (p INT, q INT, FOREIGN KEY (p) REFERENCES a (id), FOREIGN KEY (q, p) REFERENCES b (x, y));
    CREATE INDEX backwards ON c (q, p);
    CREATE VIEW v AS SELECT p FROM c;
    CREATE TABLE wide ({", ".join(f"c{n} INT" for n in range(300))});
"""


def tables(querent, url):
    return {table["name"]: table for table in querent.json("schema", "--db", url)["tables"]}


@pytest.mark.parametrize("engine", ENGINES)
def test_columns_keys_indexes_and_views(querent, make_database, engine):
    found = tables(querent, make_database(engine, KEYS).url)
    assert {name: table["kind"] for name, table in found.items()} == dict.fromkeys(["a", "b", "c", "wide"], "table") | {
        "v": "view"
    }
    assert [column["name"] for column in found["wide"]["columns"]] == [f"c{n}" for n in range(300)]
    assert [(column["primaryKey"], column["nullable"]) for column in found["b"]["columns"]] == [(True, False)] * 2
    keys = sorted((key["columns"], key["refTable"], key["refColumns"]) for key in found["c"]["foreignKeys"])
    assert keys == [(["p"], "a", ["id"]), (["q", "p"], "b", ["x", "y"])]
    assert [index["columns"] for index in found["c"]["indexes"] if index["name"] == "backwards"] == [["q", "p"]]


def test_defaults_and_comments_read_the_same_on_mysql_and_mariadb(querent, mysql):
    database = mysql.database(
        r"""CREATE TABLE d (a VARCHAR(9), b VARCHAR(9) DEFAULT 'NULL', c VARCHAR(9) DEFAULT 'x' COMMENT 'größe',
            e VARCHAR(9) DEFAULT 'it''s \\', f INT DEFAULT 7) COMMENT 'red \Z'"""
    )
    table = tables(querent, database.url)["d"]
    assert [column["default"] for column in table["columns"]] == [None, "NULL", "x", "it's \\", "7"]
    assert table["columns"][2]["comment"] == "größe"
    assert table["rowsEstimate"] == 0 and table["sizeBytes"] > 0
    shown = querent.run("schema", "--db", database.url).stdout
    assert "estimated" in shown and "red \\x1A" in shown


def test_a_limited_account_a_key_into_another_database_and_a_broken_view(querent, mysql):
    other = mysql.database("CREATE TABLE owners (id INT PRIMARY KEY); CREATE TABLE unrelated (id INT)")
    database = mysql.database(
        f"""CREATE TABLE pets (owner INT, FOREIGN KEY (owner) REFERENCES {other.name}.owners (id));
            CREATE TABLE payroll (amount INT); CREATE TABLE wide ({", ".join(f"c{n} INT" for n in range(300))});
            CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone"""
    )
    found = tables(querent, database.url)
    assert set(found) == {"pets", "payroll", "wide", "broken", "owners"}
    assert found["pets"]["foreignKeys"][0]["refSchema"] == found["owners"]["schema"] == other.name

    user = f"limited_{database.name}@'127.0.0.1'"
    database.sql(
        f"CREATE USER {user}; GRANT SELECT ON pets TO {user}; GRANT SELECT ON wide TO {user};"
        f" GRANT SELECT ON {other.name}.owners TO {user}"
    )
    url = mysql.url(database.name, f"limited_{database.name}")
    assert {"pets", "wide"} <= set(tables(querent, url)) <= {"pets", "wide", "owners"}
    with ScriptedModel(
        sql(f"SELECT c299 FROM wide, pets JOIN {other.name}.owners o ON o.id = owner WHERE c0 = owner")
    ) as model:
        answer = querent.json("ask", "--db", url, *model.options(), "the last of the wide")
        assert (answer["grounded"], answer["checked"], answer["findings"]) == (True, True, [])
        assert "c299" in model.sent() and "payroll" not in model.sent()
        assert "c299" in querent.json("context", "--db", url, *model.options(), "wide")["text"]
        assert querent.json("doctor", "--db", url, *model.options())["ok"]
    assert "db.schema.read" in {event["descriptor"] for event in querent.json("audit")["events"]}


def test_the_number_of_queries_does_not_grow_with_the_tables(querent, mysql):
    def queries(count):
        database = mysql.database(";".join(f"CREATE TABLE t{n} (id INT PRIMARY KEY)" for n in range(count)))
        return len(mysql.logged(lambda: tables(querent, database.url))[1])

    assert queries(1) == queries(30)


def test_postgres_gives_every_schema_with_comments_and_enums(querent, postgres):
    database = postgres.database(
        """CREATE SCHEMA billing; CREATE TABLE billing."Invoices" (id serial PRIMARY KEY, gone int, note text);
           ALTER TABLE billing."Invoices" DROP gone; COMMENT ON COLUMN billing."Invoices".note IS 'free text'"""
    )
    table = tables(querent, database.url)["Invoices"]
    assert table["schema"] == "billing" and table["rowsEstimate"] is None
    assert [(column["name"], column["comment"]) for column in table["columns"]] == [("id", ""), ("note", "free text")]


def test_sqlite_reads_past_a_broken_view_and_resolves_bare_keys(querent, make_database):
    script = """CREATE TABLE Owners (id INTEGER PRIMARY KEY); CREATE TABLE pets (o REFERENCES owners);
        CREATE VIEW broken AS SELECT n FROM gone"""
    found = tables(querent, make_database("sqlite", script).url)
    assert found["broken"]["columns"] == []
    assert [(key["refTable"], key["refColumns"]) for key in found["pets"]["foreignKeys"]] == [("Owners", ["id"])]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_missing_file_is_not_created(querent, tmp_path, engine):
    assert (
        "typo.db"
        in querent.json("run", "--db", f"{engine}:{tmp_path}/typo.db", "SELECT 1", status=4)["error"]["message"]
    )
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.parametrize("command", [["schema"], ["run", "SELECT 1"], ["operate"]])
def test_no_audit_record_means_no_operation(querent, mysql, command):
    querent.run("audit")
    with closing(sqlite3.connect(querent.home / "querent.db")) as store:
        store.execute("CREATE TRIGGER full_disk BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'no room'); END")
    reply, statements = mysql.logged(lambda: querent.json(*command, "--db", mysql.url("mysql"), status=1))
    assert "audit record" in reply["error"]["message"]
    assert statements == []


def test_a_store_from_a_later_version_is_left_alone(querent):
    querent.run("audit")
    with closing(sqlite3.connect(querent.home / "querent.db")) as store:
        store.execute("PRAGMA user_version = 999")
    assert "later Querent" in querent.run("audit", status=1).stderr


def test_the_store_is_no_database_to_connect_to(querent, make_database):
    querent.run("audit")
    store = querent.home / "querent.db"
    querent.run("run", "--db", f"sqlite:{store}", "--yes", "DELETE FROM audit", status=3)
    querent.run("run", "--db", make_database("sqlite").url, "--yes", f"ATTACH '{store}' AS s", status=3)
