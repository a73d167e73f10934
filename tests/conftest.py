import os
from pathlib import Path

import pytest

from support.files import DuckDBFile, SQLiteFile
from support.program import Querent
from support.servers import MySQL, Postgres


@pytest.fixture(scope="session")
def mysql84():
    with MySQL("mysql") as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MySQL("mariadb") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["mysql84", "mariadb"])
def mysql(request):
    """Each server of the type `mysql` in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def make_database(request, tmp_path):
    """`make_database(engine, script)`, where the engine is mysql84, mariadb, postgres, sqlite or duckdb."""

    def make(engine, script=""):
        if engine not in ("sqlite", "duckdb"):
            return request.getfixturevalue(engine).database(script)
        folder = tmp_path / "data"
        folder.mkdir(exist_ok=True)
        return (SQLiteFile if engine == "sqlite" else DuckDBFile)(folder / f"shop.{engine}", script)

    return make


@pytest.fixture
def querent(tmp_path):
    return Querent(tmp_path / "home")


@pytest.fixture(scope="session")
def data():
    """The public data sets, which are not part of the project."""
    folder = os.environ.get("QUERENT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("QUERENT_DATA names no folder")
    return Path(folder)
