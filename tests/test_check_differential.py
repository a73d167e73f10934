"""The check against the engines themselves. QUERENT_MUTANTS and QUERENT_SEED make a longer or another run."""

import json
import os
import re
import sqlite3
from contextlib import closing, contextmanager

import duckdb
import pymysql
import pytest
from psycopg.pq import DiagnosticField

from support.servers import MySQL
from support.statements import FIXTURES, known_statements, library, mutants, reports

MUTANTS = int(os.environ.get("QUERENT_MUTANTS", "1500"))
SEED = int(os.environ.get("QUERENT_SEED", "1"))
# The check knows no types, which on these two engines decide much.
TYPE_ERROR = re.compile(
    r"42883|42804|42725|42846|22...|Conversion|.*(No function matches|Could not choose|Cannot (compare|mix))"
)
NAME_ERROR = re.compile(r"42703|42702|42P01|no such (column|table|function)|ambiguous column")


def mysql_error(cursor, statement, is_mariadb):
    try:
        cursor.execute("PREPARE probe FROM %s", (statement,))
        # MariaDB resolves some names only when it makes a plan.
        if is_mariadb and re.match(r"INSERT|UPDATE|DELETE|.*MATCH", statement):
            cursor.execute(f"EXPLAIN {statement}")
    except pymysql.Error as error:
        return str(error)


def postgres_error(connection, statement):
    result = connection.pgconn.prepare(b"", statement.encode())
    if state := result.error_field(DiagnosticField.SQLSTATE):
        return f"{state.decode()} {result.error_field(DiagnosticField.MESSAGE_PRIMARY).decode()}"


def explain_error(connection, statement):
    try:
        connection.execute(f"EXPLAIN {statement}")
    except (sqlite3.Error, duckdb.Error) as error:
        return str(error)


@contextmanager
def judge(engine, database):
    """A function from a statement to the engine's error, or to None where the engine accepts it."""
    if engine == "sqlite":
        with closing(sqlite3.connect(database.path)) as connection:
            yield lambda statement: explain_error(connection, statement)
    elif engine == "duckdb":
        with duckdb.connect(database.path, config={"enable_external_access": False}) as connection:
            yield lambda statement: explain_error(connection, statement)
    elif engine == "postgres":
        with database.server.connect(database.name) as connection:
            yield lambda statement: postgres_error(connection, statement)
    else:
        with database.server.connect(database.name) as connection, connection.cursor() as cursor:
            yield lambda statement: mysql_error(cursor, statement, engine == "mariadb")


def disagreements(statements, errors, found):
    missed, false_alarms = [], []
    for statement, error, report in zip(statements, errors, found, strict=True):
        if error and report["checked"] and not report["findings"] and not TYPE_ERROR.match(error):
            missed.append(f"{statement}  -- {error[:120]}")
        if not error and report["findings"]:
            false_alarms.append(f"{statement}  -- {report['findings'][0]['message']}")
    return missed, false_alarms


@pytest.mark.parametrize(
    ("engine", "most_missed"),
    [("mysql84", 0.006), ("mariadb", 0.008), ("postgres", 0.025), ("sqlite", 0.02), ("duckdb", 0.05)],
)
def test_mutants(querent, make_database, engine, most_missed):
    database = make_database(engine, library(engine))
    known = [statement for statement in known_statements() if "main." not in statement]
    with judge(engine, database) as error_of:
        valid = [statement for statement in known if not error_of(statement)]
        statements = list(dict.fromkeys([*known, *mutants(valid, MUTANTS, SEED)]))
        errors = [error_of(statement) for statement in statements]
    missed, false_alarms = disagreements(statements, errors, reports(querent, statements, "--db", database.url))
    rejected = sum(map(bool, errors))
    accepted = len(errors) - rejected
    print(f"{engine}: missed {len(missed)} of {rejected} rejected; false alarms on {len(false_alarms)} of {accepted}")
    assert len(missed) <= most_missed * rejected, "\n".join(missed)
    assert len(false_alarms) <= (0.01 if engine == "duckdb" else 0.003) * accepted, "\n".join(false_alarms)


@pytest.mark.parametrize("mode", ["ANSI,NO_BACKSLASH_ESCAPES", "ONLY_FULL_GROUP_BY,HIGH_NOT_PRECEDENCE", "ORACLE"])
def test_the_servers_sql_mode(querent, mode):
    statements = [
        'SELECT "title" FROM "book"',
        'SELECT "nope" FROM book',
        "SELECT 'a\\' FROM book",
        "SELECT COUNT (*) FROM book",
        "SELECT 1 = NOT 0",
        "SELECT rating FROM book GROUP BY rating ORDER BY title",
        "SELECT surname FROM reader_list GROUP BY id",
        "SELECT SYSDATE FROM book",
        "SELECT title, COUNT(*) FROM book GROUP BY rating",
    ]
    with MySQL("mariadb", f"--sql-mode={mode}") as server:
        database = server.database((FIXTURES / "library.sql").read_text())
        with judge("mariadb", database) as error_of:
            errors = [error_of(statement) for statement in statements]
        assert disagreements(statements, errors, reports(querent, statements, "--db", database.url)) == ([], [])


def test_a_script_of_definitions(querent, mysql):
    database = mysql.database(library("mysql84"))
    script = FIXTURES / "changes.sql"
    lines = script.read_text().splitlines()
    found = querent.json("check", "--db", database.url, "-f", script, status=1)["findings"]
    rejected = set()
    with mysql.connect(database.name) as connection, connection.cursor() as cursor:
        for number, line in enumerate(lines, 1):
            try:
                cursor.execute(line)
            except pymysql.Error:
                rejected.add(number)
    assert [lines[number - 1] for number in rejected ^ {finding["line"] for finding in found}] == []


def portable_schema(mysql_schema, engine):
    """The tables, with plain types and their primary keys. PostgreSQL gets the names that it would fold them to."""
    types = {"INT": "int", "BIGINT": "int", "DOUBLE": "numeric", "DECIMAL": "numeric", "DATE": "date"}
    script = ""
    for table, body in re.findall(r"CREATE TABLE (`.*?`) \((.*?)\n\)", mysql_schema, re.S):
        parts = [f"{name} {types.get(kind, 'text')}" for name, kind in re.findall(r"^  (`.*?`) (\w+)", body, re.M)]
        parts += re.findall(r"PRIMARY KEY \(.*\)", body)
        script += f"CREATE TABLE {table} ({', '.join(parts)});"
    if engine == "postgres":
        script = re.sub(r"`\w+`", lambda name: name[0].lower(), script)
    return script.replace("`", '"')


@pytest.mark.parametrize(("engine", "dialect"), [("postgres", "postgresql"), ("sqlite", "sqlite")])
def test_public_drafts(querent, make_database, data, engine, dialect):
    by_database = {}
    for case in map(json.loads, (data / "dialects.jsonl").read_text().splitlines()):
        if case["dialect"] == dialect:
            by_database.setdefault(case["db"], []).append(case["sql"])
    name_errors, accepted = [], []
    for name, statements in by_database.items():
        database = make_database(engine, portable_schema((data / "schemas" / f"{name}.mysql.sql").read_text(), engine))
        with judge(engine, database) as error_of:
            errors = [error_of(statement) for statement in statements]
        for error, report in zip(errors, reports(querent, statements, "--db", database.url), strict=True):
            if not error:
                accepted.append(report["checked"] and not report["findings"])
            elif NAME_ERROR.match(error):
                name_errors.append(bool(report["findings"]))
        if engine == "sqlite":
            database.path.unlink()
    print(f"{engine}: found {sum(name_errors)} of {len(name_errors)}; passed {sum(accepted)} of {len(accepted)}")
    assert sum(name_errors) >= 0.95 * len(name_errors)
    assert sum(accepted) >= 0.998 * len(accepted)
