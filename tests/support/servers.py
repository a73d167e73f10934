"""Throwaway MySQL, MariaDB and PostgreSQL servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psycopg
import pymysql
from pymysql.constants import CLIENT

TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "querent/tools"
MYSQL_BIN = TOOLS / "mysql/bin"
AS_ROOT = os.geteuid() == 0


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, seconds=30, pause=0.02):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(pause)
    return value


class Server:
    stop_signal = signal.SIGKILL
    user = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="querent-db-"))
        self.folder.chmod(0o755)
        self.port = free_port()
        self.process = None
        self.databases = 0

    def __enter__(self):
        self.initialise()
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        with open(self.folder / "server.log", "a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, user=self.user, cwd=self.folder)
        wait_for(self.answers, 120)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "server.log").read_text()
        try:
            self.connect().close()
        except (pymysql.OperationalError, psycopg.OperationalError):
            return False
        return True

    def kill(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def database(self, script="", name=None):
        """A new database, filled by `script`."""
        self.databases += 1
        database = Database(self, name or f"db{self.databases}")
        self.sql(f"CREATE DATABASE {database.name}")
        if script:
            database.sql(script)
        return database


class MySQL(Server):
    """`flavour` is "mysql" or "mariadb"; `options` go to the server."""

    type = "mysql"

    def __init__(self, flavour, *options):
        super().__init__()
        self.flavour = flavour
        self.options = options
        self.socket = self.folder / "server.sock"
        self.common = [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=0",
            *(["--user=root"] if AS_ROOT else []),
        ]

    def initialise(self):
        if self.flavour == "mysql":
            command = [MYSQL_BIN / "mysqld", *self.common, "--initialize-insecure"]
        else:
            command = ["mariadb-install-db", *self.common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(command, check=True, capture_output=True)

    def command(self):
        mysql = self.flavour == "mysql"
        return [
            MYSQL_BIN / "mysqld" if mysql else shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin"),
            *self.common,
            f"--port={self.port}",
            f"--socket={self.socket}",
            "--bind-address=127.0.0.1",
            "--character-set-server=utf8mb4",
            "--max-connections=400",
            "--log-output=TABLE",
            *(["--mysqlx=0", "--skip-log-bin"] if mysql else []),
            *self.options,
        ]

    def connect(self, database=None):
        return pymysql.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            autocommit=True,
            ssl_disabled=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
        )

    def sql(self, script, database=None):
        """Runs `script` as root and gives the rows of its last statement."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(script)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
            return list(rows)

    def url(self, database="", user="root", password=None):
        secret = f":{quote(password, safe='')}" if password else ""
        return f"mysql://{user}{secret}@127.0.0.1:{self.port}/{database}"

    def running(self, text):
        """How many statements that hold `text` are running."""
        return sum(text in (info or "") for (info,) in self.sql("SELECT info FROM information_schema.processlist"))

    def logged(self, action):
        """The result of `action`, and the statements that the server's general log saw meanwhile."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute("TRUNCATE mysql.general_log; SET GLOBAL general_log = 1")
            try:
                result = action()
            finally:
                cursor.execute("SET GLOBAL general_log = 0")
            cursor.execute(
                "SELECT CONVERT(argument USING utf8mb4) FROM mysql.general_log"
                " WHERE command_type IN ('Query', 'Prepare', 'Execute') AND thread_id <> CONNECTION_ID()"
            )
            return result, [text for (text,) in cursor.fetchall()]


class Postgres(Server):
    type = "postgres"
    stop_signal = signal.SIGQUIT
    user = "postgres" if AS_ROOT else None

    def __init__(self, *options):
        super().__init__()
        self.options = options
        self.bin = max(Path("/usr/lib/postgresql").glob("*/bin"))
        if AS_ROOT:
            shutil.chown(self.folder, "postgres")

    def initialise(self):
        command = [
            self.bin / "initdb",
            "-D",
            "data",
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(command, check=True, capture_output=True, user=self.user, cwd=self.folder)

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        return [self.bin / "postgres", "-D", "data", "-F", *address, *self.options]

    def connect(self, database=None):
        return psycopg.connect(self.url(database or "postgres"), autocommit=True)

    def sql(self, script, database=None):
        """Runs `script` as the superuser and gives the rows of its last statement."""
        with self.connect(database) as connection:
            cursor = connection.execute(script)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    def url(self, database="postgres", user="postgres", password=None):
        secret = f":{quote(password, safe='')}" if password else ""
        return f"postgres://{user}{secret}@127.0.0.1:{self.port}/{database}"


class Database:
    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.type = server.type
        self.url = server.url(name)

    def sql(self, script):
        return self.server.sql(script, self.name)
