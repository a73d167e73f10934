"""SQLite and DuckDB databases, with the same face as a server's."""

import sqlite3
from contextlib import closing

import duckdb


class SQLiteFile:
    type = "sqlite"

    def __init__(self, path, script):
        self.path = path
        self.url = f"sqlite:{path}"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"PRAGMA user_version = 1; {script}")

    def sql(self, statement):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()


class DuckDBFile:
    type = "duckdb"

    def __init__(self, path, script):
        self.path = path
        self.url = f"duckdb:{path}"
        self.sql(script or "SELECT 1")

    def sql(self, script):
        with duckdb.connect(self.path) as connection:
            return connection.execute(script).fetchall()
