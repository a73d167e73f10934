import signal
import sys

import pytest

from support.samples import ENDLESS, ENGINES, NUMBERED
from support.scripted_model import sql
from support.servers import wait_for
from support.terminal import CTRL_C, DOWN, LEFT, UP, Terminal, pasted

pytest_plugins = ["support.scripted_model"]

OFFER = "to leave it.\r\n"


@pytest.fixture
def shop(mariadb):
    return mariadb.database(f"{NUMBERED}; CREATE TABLE `order lines` (quantity INT, quality INT, größe INT)")


@pytest.fixture
def shell(querent, shop, model):
    with Terminal(querent, "--db", shop.url, *model.options()) as terminal:
        yield terminal


@pytest.mark.parametrize("engine", ENGINES)
def test_a_session_on_each_engine(querent, make_database, engine):
    with Terminal(querent, "--db", make_database(engine, NUMBERED).url) as shell:
        assert "│ n7   │" in shell.enter("SELECT name\rFROM t WHERE id = 7;")
        assert "row 1 ───\n  id: 8\nname: n8\n1 row (" in shell.enter("SELECT * FROM t WHERE id = 8\\G")
        assert "│ t    │ table │" in shell.enter("\\d")
        assert "│ name " in shell.enter("\\d t")
        assert "there is no table nope" in shell.enter("\\d nope")
        shell.send("\x04")
        assert shell.status() == 0


def test_an_earlier_line_can_be_edited_and_the_entry_recalled_whole(shell, shop):
    shell.send("SELECT 'größe;\rx', 1\r+ 2" + UP + "\x05" + "0" + DOWN + "\x05;")
    shell.shows(f"{shop.name}> SELECT 'größe;\nx', 10\n+ 2;")
    assert "12 │" in shell.enter(UP + UP)
    shell.enter("SELECT 5;")
    shell.send(UP + UP)
    shell.shows(f"{shop.name}> SELECT 'größe;\nx', 10\n+ 2;")
    shell.enter(CTRL_C, end="")
    shell.shows(f"+ 2;\n{shop.name}>")


def test_a_paste_runs_nothing_until_enter_and_keeps_its_tabs(shell, shop):
    shell.send(pasted("SELECT hex('na\tb\r\nc');\r\nSELECT 6 * 7;\r\n") + "-- end")
    shell.shows("SELECT 6 * 7;\n-- end")
    assert "│" not in shell.lines()
    said = shell.enter("")
    assert "6E6109620A63" in said and "42 │" in said


def test_completion(shell):
    shell.send("sel\t  FROM ord\t o" + LEFT * len(" FROM `order lines` o") + "o.qu\t")
    shell.shows("SELECT o.qua FROM `order lines` o")
    shell.send("\t")
    shell.until("o.quality  o.quantity")
    shell.send("n\t, GRÖ\t")
    shell.shows("SELECT o.quantity, größe FROM `order lines` o")


def test_history_is_private_shared_and_free_of_secrets(querent, shop, shell):
    with Terminal(querent, "--db", shop.url) as other:
        other.enter("SELECT 'from the other';")
    shell.enter("SELECT\r'kept';")
    shell.enter("CREATE USER someone\rIDENTIFIED BY 'hunter2';")
    shell.enter("n")
    file = querent.home / "shell_history"
    assert "hunter2" not in file.read_text() and file.stat().st_mode & 0o077 == 0
    with Terminal(querent, "--db", shop.url) as later:
        later.send(UP)
        later.shows("> SELECT\n'kept';")
        later.send(UP + UP)
        later.shows("> SELECT 'from the other';")


def test_a_write_asks_first_and_ctrl_c_there_keeps_the_transaction(shell, shop):
    shell.enter("BEGIN;")
    shell.enter("DELETE FROM t WHERE id = 1;")
    shell.shows("Run it? [y/N]")
    assert "1 row affected" in shell.enter("y")
    shell.enter("DELETE FROM t;")
    assert "nothing was run" in shell.enter(CTRL_C, end="")
    shell.shows(f"{shop.name}*>")
    assert "599" in shell.enter("SELECT count(*) FROM t;")
    shell.send("exit\r")
    shell.until("has been rolled back")
    assert shell.status() == 0 and shop.sql("SELECT count(*) FROM t") == [(600,)]


def test_unlimited_repeats_only_a_query(querent, shop):
    querent.configure("[editor]\nrow_limit = 5")
    with Terminal(querent, "--db", shop.url, "--yes") as shell:
        assert "The first 5 rows; there are more" in shell.enter("SELECT id FROM t;")
        assert "600 rows" in shell.enter("\\unlimited")
        shell.enter("INSERT INTO `order lines` VALUES (1, 1, 1);")
        assert "not a single query" in shell.enter("\\unlimited")
        shell.enter("SELECT 1; INSERT INTO `order lines` VALUES (2, 2, 2);")
        assert "not a single query" in shell.enter("\\unlimited")
    assert shop.sql("SELECT count(*) FROM `order lines`") == [(2,)]


def test_routines_and_scripts(querent, shop, tmp_path):
    (tmp_path / "a script.sql").write_text("\ufeffCALL one();\r\nCALL two();\r\n")
    with Terminal(querent, "--db", shop.url, "--yes") as shell:
        shell.enter("CREATE PROCEDURE one() BEGIN\rSELECT 100 + 1;\rEND;")
        for entry in ["DELIMITER //", "CREATE PROCEDURE two() BEGIN\rSELECT 200 + 2;\rEND//", "DELIMITER ;"]:
            assert "querent:" not in shell.enter(entry)
        said = shell.enter(f"source {tmp_path}/a script.sql")
        assert "101" in said and "202" in said


@pytest.mark.parametrize("engine", ["mysql84", "mariadb", "postgres"])
def test_ctrl_c_cancels_on_the_server(querent, make_database, engine):
    database = make_database(engine, NUMBERED)

    def running():
        if engine != "postgres":
            return database.server.running(ENDLESS)
        return database.sql("SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT count%'")

    with Terminal(querent, "--db", database.url) as shell:
        for _ in range(2):
            shell.send(ENDLESS + ";\r")
            wait_for(running)
            assert "was cancelled" in shell.enter(CTRL_C, end="")
            assert not running()
        assert "600" in shell.enter("SELECT count(*) FROM t;")


# Not less, which does not answer a Ctrl-C that comes between its prompt and its read of the keyboard.
PAGER = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
for _ in range(3):
    print("paging", flush=True)
    signal.sigwait([signal.SIGINT])
print(sys.stdin.read()[-100:], flush=True)
print("pager read", open("/dev/tty").readline())
"""


def test_only_a_long_result_is_paged_and_ctrl_c_there_is_the_pagers(querent, shop, tmp_path):
    (tmp_path / "pager.py").write_text(PAGER)
    with Terminal(querent, "--db", shop.url, rows=12, env={"PAGER": f"{sys.executable} {tmp_path}/pager.py"}) as shell:
        assert "paging" not in shell.enter("SELECT 1;")
        shell.send("SELECT * FROM t LIMIT 300;\r")
        for _ in range(3):
            shell.until("paging")
            shell.send(CTRL_C)
        shell.until("300 rows")
        assert "pager read q" in shell.enter("q")
        assert "600" in shell.enter("SELECT count(*) FROM t;")


def test_values_cannot_drive_the_terminal(shell):
    for end in (";", "\\G"):
        assert "owned" in shell.enter(f"SELECT concat(char(27 USING utf8), ']0;own', 'ed', char(7 USING utf8)){end}")
    assert shell.screen.title == ""


def test_a_draft_goes_on_the_line_unrun(shell, shop, model):
    model.say(sql("SELECT name\nFROM t WHERE id = 77"))

    def draft():
        shell.send("? the name of 77\r")
        assert "Read-only. Checked against the schema." in shell.until(OFFER)
        shell.enter("a", end="")
        shell.shows(f"{shop.name}> SELECT name\nFROM t WHERE id = 77;")

    assert not any("77" in statement for statement in shop.server.logged(draft)[1])
    assert "n77" in shell.enter("")


def test_keys_typed_ahead_neither_take_nor_run_a_draft(shell, shop, model):
    def slow():
        shell.send("a\r\r")
        return sql("DELETE FROM t")

    model.say(slow)
    shell.send("? empty it\r")
    assert "NOT READ-ONLY" in shell.until(OFFER)
    shell.enter("")
    shell.shows(f"leave it.\n{shop.name}>")


def test_use_moves_completion_and_drafts_too(shell, shop, model):
    other = shop.server.database("CREATE TABLE invoices (amount INT)")
    shell.enter(f"use {other.name}")
    shell.send("SELECT * FROM inv\t")
    shell.shows(f"{other.name}> SELECT * FROM invoices")
    shell.enter(CTRL_C, end="")
    model.say(sql("SELECT sum(amount) FROM invoices"))
    shell.send("? the total\r")
    assert "Checked against the schema" in shell.until(OFFER)
    assert "order lines" not in model.sent()


def test_sigterm_ends_it_and_a_pipe_is_refused(querent, shell, shop):
    shell.process.kill(signal.SIGTERM)
    assert shell.status() == 130
    assert "needs a terminal" in querent.run("shell", "--db", shop.url, status=2).stderr
