"""`querent check` as people use it."""

import json
import subprocess

import pytest

from support.servers import MYSQL_BIN
from support.statements import FIXTURES, cases, library, reports

SCHEMA = FIXTURES / "library.sql"


def test_a_finding_is_shown_under_its_line(querent):
    shown = querent.run("check", "--schema", SCHEMA, "SELECT '図書',\n\ttitel FROM book", status=1).stdout
    assert shown.splitlines()[:4] == [
        "statement:2:2: error: Unknown column 'titel' [unknown-column]",
        "    2 |  titel FROM book",
        "      |  ^~~~~",
        "      = did you mean title?",
    ]


def test_a_warning_does_not_fail_it(querent):
    shown = querent.run("check", "--schema", SCHEMA, "DELETE FROM fine").stdout
    assert "warning: Without WHERE" in shown
    assert "Not read-only: it deletes rows" in shown


def test_control_characters_do_not_reach_the_terminal(querent):
    assert "\x1b" not in querent.run("check", "--schema", SCHEMA, "SELECT `\x1b[2J` FROM book", status=1).stdout


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_script_knows_what_it_made(querent, tmp_path, bom, newline):
    script = tmp_path / "script.sql"
    script.write_text(
        f"{bom}CREATE TABLE fresh (n INT);\nSELECT n FROM fresh;\nSELECT m FROM fresh;\n", newline=newline
    )
    findings = querent.json("check", "--schema", SCHEMA, "-f", script, status=1)["findings"]
    assert [(found["name"], found["line"], found["column"]) for found in findings] == [("m", 3, 8)]


def test_a_statement_is_one_statement(querent):
    report = querent.json("check", "--schema", SCHEMA, "SELECT 1; SELECT 2", status=1)
    assert (report["findings"][0]["kind"], report["readOnly"]) == ("syntax", False)


def test_an_unknown_function_may_be_one_that_the_dump_left_out(querent):
    report = querent.json("check", "--schema", SCHEMA, "SELECT renew_all()", status=1)
    assert (report["findings"][0]["kind"], report["readOnly"]) == ("unknown-function", False)


def test_wrong_usage_names_its_cause(querent, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    assert "defines no table" in querent.run("check", "--schema", tmp_path / "notes.txt", "SELECT 1", status=2).stderr
    assert "one of" in querent.run("check", "--schema", SCHEMA, status=2).stderr


def test_names_on_a_real_server(querent, make_database):
    known = cases("names.jsonl")
    url = make_database("mysql84", library("mysql84")).url
    database = url.rpartition("/")[2]
    statements = [case["sql"].replace("main.", f"{database}.") for case in known]
    for case, report in zip(known, reports(querent, statements, "--db", url), strict=True):
        assert report["checked"], case
        assert next((found["kind"] for found in report["findings"]), None) == case["kind"], case


@pytest.mark.parametrize("options", [["--no-data"], ["--databases"], ["--compact", "--skip-quote-names"]])
def test_a_dump_gives_the_verdicts_of_its_database(querent, mysql, tmp_path, options):
    trigger = "CREATE TRIGGER named BEFORE INSERT ON staff FOR EACH ROW BEGIN SET NEW.last_name = 'a;b'; END;"
    database = mysql.database(library("mysql84") + trigger + "INSERT INTO staff VALUES (1, 'x''); --', '');")
    is_mariadb = "MariaDB" in mysql.sql("SELECT VERSION()")[0][0]
    tool = "mariadb-dump" if is_mariadb else MYSQL_BIN / "mysqldump"
    dump = tmp_path / "dump.sql"
    with dump.open("wb") as out:
        login = ["--no-defaults", "-S", mysql.socket, "-uroot"]
        subprocess.run([tool, *login, "--routines", *options, database.name], stdout=out, check=True)
    statements = [
        "SELECT surname, volume_on_shelf(id) FROM reader_list",
        "SELECT last_name FROM reader_list",
        "SELECT volume_on_shelf()",
        "SELECT title FROM book GROUP BY isbn",
        "SELECT * FROM book_text WHERE MATCH (title, description) AGAINST ('a') AND state = 'torn'",
        "INSERT INTO book_text VALUES (1, 'a', 'b', 'new', NULL, DEFAULT)",
    ]
    assert reports(querent, statements, "--schema", dump) == reports(querent, statements, "--db", database.url)


def test_public_drafts_and_reference_queries(querent, data):
    by_database = {}
    for name in ("drafts.jsonl", "gold.jsonl"):
        for line in (data / name).read_text().splitlines():
            case = json.loads(line)
            by_database.setdefault(case["db"], []).append(case)
    rejected, accepted = [], []
    for database, known in by_database.items():
        schema = data / "schemas" / f"{database}.mysql.sql"
        found = reports(querent, [case["sql"] for case in known], "--schema", schema)
        for case, report in zip(known, found, strict=True):
            if case.get("error_code"):
                rejected.append(bool(report["findings"]))
            else:
                accepted.append(report["checked"] and not report["findings"])
    print(f"found {sum(rejected)} of {len(rejected)}; passed {sum(accepted)} of {len(accepted)}")
    assert sum(rejected) >= 0.99 * len(rejected)
    assert sum(accepted) >= 0.999 * len(accepted)
