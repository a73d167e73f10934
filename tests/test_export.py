import csv
import io
import json
import os

import openpyxl
import pytest

from support.samples import ENGINES, NUMBERED

AWKWARD = """
    SELECT NULL AS a, '' AS a, '=1+1' AS "=x", -5 AS n, '-5' AS t, 'say "hi",' || char(10) || 'bye' AS q,
           x'00ff' AS b, 9007199254740993 AS big"""


def export(querent, database, sql, *options):
    return querent.run("export", "--db", database.url, sql, *options).stdout


@pytest.mark.parametrize("engine", ENGINES)
def test_an_export_is_not_capped(querent, make_database, engine):
    text = export(
        querent, make_database(engine, NUMBERED), "SELECT a.id FROM t a, t b WHERE b.id <= 200", "--format", "csv"
    )
    assert len(text.splitlines()) == 1 + 120000


def test_text_formats_keep_null_apart_and_guard_formulas(querent, make_database):
    database = make_database("sqlite")
    assert export(querent, database, AWKWARD, "--format", "csv") == (
        'a,a,\'=x,n,t,q,b,big\n,"",\'=1+1,-5,-5,"say ""hi"",\nbye",0x00FF,9007199254740993\n'
    )
    assert list(csv.reader(io.StringIO(export(querent, database, AWKWARD, "--raw"))))[1][2] == "=1+1"
    assert export(querent, database, AWKWARD, "--format", "tsv").splitlines()[1].split("\t")[:6] == [
        "\\N",
        "",
        "'=1+1",
        "-5",
        "-5",
        'say "hi",\\nbye',
    ]
    expected = {
        "a": None,
        "a_2": "",
        "=x": "=1+1",
        "n": -5,
        "t": "-5",
        "q": 'say "hi",\nbye',
        "b": "0x00FF",
        "big": "9007199254740993",
    }
    assert json.loads(export(querent, database, AWKWARD, "--format", "json")) == [expected]
    assert json.loads(export(querent, database, AWKWARD, "--format", "jsonl")) == expected
    assert json.loads(export(querent, database, "SELECT 1 WHERE 0", "--format", "json")) == []


def test_a_workbook_has_no_formula_and_loses_no_digit(querent, make_database, tmp_path):
    export(querent, make_database("sqlite"), AWKWARD, "-o", tmp_path / "out.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows)[1]
    assert [cell.value for cell in cells] == [
        None,
        "",
        "=1+1",
        -5,
        "-5",
        'say "hi",\nbye',
        "0x00FF",
        "9007199254740993",
    ]
    assert "f" not in {cell.data_type for cell in cells}


@pytest.mark.parametrize(
    ("sql", "name"),
    [
        ("SELECT NULL FROM t a, t b, t c WHERE c.id <= 3", "out.xlsx"),
        ("SELECT printf('%.40000c', 'x')", "out.xlsx"),
        ("SELECT iif(a.id < 500, a.name, abs(-9223372036854775808 + a.id - a.id)) FROM t a CROSS JOIN t b", "out.csv"),
    ],
)
def test_a_failed_export_leaves_the_old_file_and_no_other(querent, make_database, tmp_path, sql, name):
    folder = tmp_path / "exports"
    folder.mkdir()
    (folder / name).write_text("earlier")
    assert querent.run(
        "export", "--db", make_database("sqlite", NUMBERED).url, sql, "-o", folder / name, status=None
    ).returncode in (1, 2)
    assert {file.name: file.read_text() for file in folder.iterdir()} == {name: "earlier"}


MYSQL_ROWS = (
    "id INT AUTO_INCREMENT PRIMARY KEY, b BLOB, t TEXT, d DATE, f DOUBLE, bits BIT(9), j JSON, twice INT AS (bits * 2)",
    r"""SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'; INSERT INTO source (id, b, t, d, f, bits, j) VALUES
        (0, '', 'it''s \\ \0 \r\n 😀', '0000-00-00', 0.1e0 + 0.2e0, 257, '{"a": "\\"x"}'),
        (5, X'00FF', '', NULL, 1e300, NULL, NULL)""",
)
REPLAYS = {
    "mysql84": MYSQL_ROWS,
    "mariadb": MYSQL_ROWS,
    "postgres": (
        "id int GENERATED ALWAYS AS IDENTITY, b bytea, t text, f float8, a int[], ok boolean,"
        " twice int GENERATED ALWAYS AS (id * 2) STORED",
        r"INSERT INTO source (b, t, f, a, ok) VALUES ('', 'it''s \', '-Infinity', '{1}', true),"
        r" ('\x00ff', '', 0.1, NULL, false)",
    ),
    "sqlite": (
        "a, b",
        r"INSERT INTO source VALUES (2.0, x''), (9e999, 'it''s \' || char(0) || 'x'), (0.1 + 0.2, NULL)",
    ),
    "duckdb": (
        "b BLOB, t TEXT, f DOUBLE, a INT[], m DECIMAL(38, 10)",
        r"INSERT INTO source VALUES ('', 'it''s \', 'inf', [1], 1.5), ('\x00\xff', '', 0.1, NULL, NULL)",
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_inserts_replay_to_the_same_data(querent, make_database, tmp_path, engine):
    columns, fill = REPLAYS[engine]
    database = make_database(engine, f"CREATE TABLE source ({columns}); CREATE TABLE copy ({columns}); {fill}")
    export(querent, database, "SELECT * FROM source", "--table", "copy", "-o", tmp_path / "rows.sql")
    querent.run("run", "--db", database.url, "--yes", "-f", tmp_path / "rows.sql")
    assert repr(database.sql("SELECT * FROM copy")) == repr(database.sql("SELECT * FROM source")) != "[]"


def test_floats_keep_every_digit_and_their_neighbours_are_unchanged(querent, mysql, tmp_path):
    others = "id, fixed, d, day, span, moment, y, bits, padded, big, exact, e, j, b, t"
    database = mysql.database("""
        SET sql_mode = 'ALLOW_INVALID_DATES';
        CREATE TABLE source (id INT, f FLOAT, fixed FLOAT(12, 4), d DOUBLE, day DATE, span TIME(6), moment DATETIME(3),
          y YEAR, bits BIT(64), padded INT(5) ZEROFILL, big BIGINT UNSIGNED, exact DECIMAL(40, 20), e ENUM('a'), j JSON,
          b BLOB, t TEXT);
        CREATE TABLE copy LIKE source;
        INSERT INTO source VALUES
          (1, 123456.789, 1234567.891, 0.1e0 + 0.2e0, '2020-02-31', '-838:59:59', '2020-01-02 03:04:05.006', 0, ~0, 5,
           ~0, -1e-20, 'a', '[1]', X'00FF', REPEAT('é', 256)),
          (2, 16777216, 0, 1.7976931348623157e308, '0000-00-00', '-00:00:00.000001', 0, 2155, 49, 0, 0, 0, NULL, NULL,
           REPEAT(X'00', 9000), REPEAT('😀', 700));
        INSERT INTO source (id, f, d, b, t) VALUES
          (3, 3.4028234663852886e38, 5e-324, '', ''), (4, 7.038530691851209e-26, 1e15, 'x', 'y'),
          (5, NULL, 0, NULL, NULL)""")
    with_float = export(querent, database, f"SELECT f, {others} FROM source", "--format", "tsv").splitlines()
    assert [line.split("\t")[0] for line in with_float[1:3]] == ["123456.79", "16777216"]
    without = export(querent, database, f"SELECT {others} FROM source", "--format", "tsv").splitlines()
    assert [line.split("\t", 1)[1] for line in with_float] == without
    export(querent, database, "SELECT * FROM source", "--table", "copy", "-o", tmp_path / "rows.sql")
    querent.run("run", "--db", database.url, "--yes", "-f", tmp_path / "rows.sql")
    stored = f"SELECT f + 0e0, CAST(day AS CHAR), {others} FROM"
    assert database.sql(f"{stored} copy") == database.sql(f"{stored} source")
    midway = "SELECT f, (SELECT id FROM copy WHERE copy.id < source.id) FROM source"
    assert "more than 1 row" in querent.run("export", "--db", database.url, midway, status=1).stderr


@pytest.mark.parametrize(
    ("sql", "name", "cause"),
    [
        ("SELECT same(1), REPEAT('x', 40000)", "out.xlsx", "does not fit"),
        ("CALL two()", "out.json", "one result"),
        ("DO same(1)", "out.csv", "no result"),
    ],
)
def test_what_may_write_leaves_no_file_unless_it_is_whole(querent, mysql, tmp_path, sql, name, cause):
    database = mysql.database("CREATE FUNCTION same(n INT) RETURNS INT DETERMINISTIC RETURN n")
    database.sql("CREATE PROCEDURE two() BEGIN SELECT 1; SELECT 2; END")
    failed = querent.run("export", "--db", database.url, "--yes", sql, "-o", tmp_path / name, status=None)
    assert failed.returncode != 0 and cause in failed.stderr and "did run" in failed.stderr
    assert not (tmp_path / name).exists()


def test_postgres_inserts_name_their_schema_and_ignore_a_roles_formats(querent, postgres):
    database = postgres.database("""
        CREATE SCHEMA sales; CREATE TABLE t (n int);
        CREATE TABLE sales.t AS SELECT 0.1::float8 + 0.2 AS f, date '2020-03-04' AS d""")
    database.sql(f"ALTER DATABASE {database.name} SET extra_float_digits = 0")
    database.sql(f"ALTER DATABASE {database.name} SET datestyle = 'SQL, DMY'")
    text = export(querent, database, "SELECT * FROM sales.t", "--format", "sql")
    assert text.startswith('INSERT INTO "sales"."t"') and "('0.30000000000000004', '2020-03-04')" in text
    reset = querent.json("run", "--db", database.url, "--yes", "RESET ALL; SELECT * FROM sales.t")
    assert reset["results"][1]["rows"] == [[0.1 + 0.2, "2020-03-04"]]


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_by_name_is_appended_to(querent, make_database, tmp_path, name):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as output:
        arguments = ["export", "--db", make_database("sqlite").url, "SELECT 1 AS n", "-o", name]
        with querent.start(*arguments, stdout=output) as process:
            assert process.wait() == 0
        output.write("after\n")
    assert log.read_text() == "before\nn\n1\nafter\n"


def test_a_pipe_or_a_link_is_written_through(querent, make_database, tmp_path):
    database = make_database("sqlite")
    pipe, link, loop = tmp_path / "pipe", tmp_path / "link", tmp_path / "loop"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        export(querent, database, "SELECT 1 AS n", "-o", pipe)
        assert reader.read() == "n\n1\n" and pipe.is_fifo()
    link.symlink_to("not-there-yet")
    for number in (1, 2):
        export(querent, database, f"SELECT {number} AS n", "-o", link)
        assert link.is_symlink() and (tmp_path / "not-there-yet").read_text() == f"n\n{number}\n"
    loop.symlink_to("loop")
    done = querent.run("export", "--db", database.url, "SELECT 1", "-o", loop, status=None)
    assert done.returncode and "symbolic links" in done.stderr and loop.is_symlink()


@pytest.mark.parametrize("more", ["", ", f"])
def test_inserts_replay_what_utf8_and_plain_numbers_would_alter(querent, mysql, tmp_path, more):
    database = mysql.database("""
        SET sql_mode = '';
        CREATE TABLE source (d DOUBLE, f FLOAT, e ENUM('a'), day DATE, west TEXT CHARSET latin1, u TEXT, b BLOB,
          j JSON, jp VARCHAR(9) CHARSET cp932, sj CHAR(9) CHARSET sjis, cz TEXT CHARSET cp1250, wide TEXT CHARSET ucs2);
        CREATE TABLE copy LIKE source;
        INSERT INTO source VALUES
          (-0e0, -0e0, 'none', '2020-01-02', 'é', 'é😀', X'FF', '["é"]', X'ED408790', X'5C8740', X'81', X'4E2D'),
          (1, 1, 'a', NULL, NULL, '', '', NULL, 'plain', 'it''s', '', X'D800')""")
    texts = ["west", "u", "b", "j", "jp", "sj", "cz", "wide"]
    sql = f"SELECT d, e, day, {', '.join(texts)}{more} FROM source"
    export(querent, database, sql, "--table", "copy", "-o", tmp_path / "rows.sql")
    querent.run("run", "--db", database.url, "--yes", "-f", tmp_path / "rows.sql")
    stored = f"SELECT ATAN2(d, -1), e + 0, day, {', '.join(f'HEX({name})' for name in texts)}"
    stored += ", ATAN2(f, -1)" * bool(more)
    assert database.sql(f"{stored} FROM copy") == database.sql(f"{stored} FROM source")
    assert "('é', 'é😀')" in export(querent, database, "SELECT west, u FROM source", "--format", "sql")


JAPANESE = "CREATE TABLE jp (s VARCHAR(9) CHARSET cp932); INSERT INTO jp VALUES (X'ED40')"


@pytest.mark.parametrize("command", ["run", "export"])
def test_inserts_keep_a_character_set_or_say_that_they_could_not(querent, mysql, command):
    arguments = (command, "--db", mysql.database(JAPANESE).url, "--format", "sql", "SELECT s FROM jp")
    done = querent.run(*arguments)
    assert "_cp932 X'ED40'" in done.stdout and "UTF-8" not in done.stderr
    mysql.sql("SET GLOBAL max_prepared_stmt_count = 0")
    try:
        assert "came as UTF-8" in querent.run(*arguments).stderr
    finally:
        mysql.sql("SET GLOBAL max_prepared_stmt_count = DEFAULT")
