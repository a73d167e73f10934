import json
import signal
from pathlib import Path

import pytest

from support.samples import ENDLESS, ENGINES, NUMBERED
from support.servers import wait_for


def results(querent, database, sql, *options):
    return querent.json("run", "--db", database.url, *options, sql)["results"]


def rows(querent, database, sql, *options):
    return results(querent, database, sql, *options)[-1]["rows"]


def test_the_limit_cases(querent, mysql):
    database = mysql.database(
        f"""{NUMBERED};
        CREATE TABLE rental (rental_id INT PRIMARY KEY)
            SELECT a.id + 600 * b.id AS rental_id FROM t a, t b WHERE b.id < 5;
        CREATE TABLE payment SELECT rental_id AS payment_id, rental_id FROM rental;
        CREATE TABLE film SELECT name AS title FROM t;
        CREATE TABLE language SELECT id, name, 1 AS third FROM t LIMIT 6;
        {";".join(f"CREATE TABLE spare{n} (id INT)" for n in range(18))}"""
    )
    cases = [json.loads(line) for line in (Path(__file__).parent / "fixtures/limit.jsonl").read_text().splitlines()]
    assert [(case["sql"], len(rows(querent, database, case["sql"]))) for case in cases] == [
        (case["sql"], case["rows"]) for case in cases
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_result_says_whether_it_was_cut(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    for sql, options, expected in [
        ("SELECT * FROM t -- all", [], (500, True)),
        ("/* why */ SELECT * FROM t; -- all", [], (500, True)),
        ("-- why\nSELECT * FROM t WHERE id <= 500", [], (500, False)),
        ("SELECT * FROM t LIMIT 3 -- few", [], (3, False)),
        ("WITH s AS (SELECT id FROM t LIMIT 550) SELECT * FROM s", [], (500, True)),
        ("SELECT * FROM t", ["--unlimited"], (600, False)),
        ("SELECT a.id FROM t a, t b", ["--unlimited"], (100000, True)),
        ("SELECT a.id FROM t a, t b, t c, t d LIMIT 99999999999", [], (100000, True)),
    ]:
        [result] = results(querent, database, sql, *options)
        assert (len(result["rows"]), result["truncated"]) == expected, sql
    assert rows(querent, database, "SELECT id FROM t ORDER BY id LIMIT 4 OFFSET 2") == [[3], [4], [5], [6]]


def test_the_server_stops_early_and_only_for_plain_reads(querent, mysql):
    database = mysql.database(f"{NUMBERED}; CREATE TABLE copy (id INT)")
    script = """SELECT id FROM t; SELECT id FROM t WHERE id < 3 FOR UPDATE; SHOW TABLES; SELECT id FROM t LIMIT 2, 4;
        INSERT INTO copy SELECT id FROM t"""
    got, sent = mysql.logged(lambda: results(querent, database, script, "--yes"))
    assert [len(result["rows"]) for result in got] == [500, 2, 2, 4, 0] and got[-1]["affectedRows"] == 600
    assert len({statement for statement in sent if "LIMIT 501" in statement}) == 1


def test_the_limit_never_shortens_a_write(querent, postgres):
    database = postgres.database(NUMBERED)
    [result] = results(querent, database, "DELETE FROM t RETURNING id", "--yes")
    assert (len(result["rows"]), result["truncated"], result["affectedRows"]) == (500, True, 600)
    assert database.sql("SELECT count(*) FROM t") == [(0,)]


def test_mysql_values_arrive_as_stored(querent, mysql):
    database = mysql.database(
        """SET sql_mode = '';
        CREATE TABLE v (s TINYINT(1), d DATE, m DECIMAL(30, 10), b BIT(10), j JSON, x BLOB, l VARCHAR(9) CHARSET latin1,
                        k VARCHAR(9) CHARSET sjis, z INT(5) ZEROFILL, f DOUBLE);
        INSERT INTO v VALUES
            (7, '0000-00-00', 12345678901234567890.5, b'1000000001', '{"n": 9007199254740993}', X'00FF',
             'café', '表', 42, 0.1e0 + 0.2e0),
            (NULL, NULL, NULL, NULL, NULL, '', '', NULL, NULL, NULL)"""
    )
    assert rows(querent, database, "SET NAMES latin1; SELECT * FROM v") == [
        [
            7,
            "0000-00-00",
            "12345678901234567890.5000000000",
            513,
            '{"n": 9007199254740993}',
            "0x00FF",
            "café",
            "表",
            42,
            0.1 + 0.2,
        ],
        [None, None, None, None, None, "0x", "", None, None, None],
    ]
    assert rows(querent, database, "SELECT MAX(b), MIN(b), COALESCE(MAX(b)), (SELECT MAX(b) FROM v) FROM v") == [
        [513] * 4
    ]
    assert (
        rows(querent, database, "SELECT b FROM v WHERE s UNION ALL SELECT b FROM (SELECT DISTINCT b FROM v WHERE s) d")
        == [[513]] * 2
    )
    # The digit 5 and the bits of 53 are one byte, so where the server may have sent either, that byte is shown.
    database.sql("CREATE TABLE w (flag BIT(1), byte BIT(8)); INSERT INTO w VALUES (1, 53)")
    assert rows(querent, database, "SELECT flag, IFNULL(flag, flag), byte, COALESCE(byte) FROM w") == [[1, 1, 53, 53]]
    database.sql("UPDATE w SET byte = 5")
    assert rows(querent, database, "SELECT byte, COALESCE(byte) FROM w") == [[5, "0x35"]]
    [result] = results(
        querent,
        database,
        "SELECT 9007199254740993 AS id, CAST(18446744073709551615 AS UNSIGNED) AS id, -9007199254740991",
    )
    assert result["rows"] == [["9007199254740993", "18446744073709551615", -9007199254740991]]
    assert [column["name"] for column in result["columns"]][:2] == ["id", "id"]


@pytest.mark.parametrize(
    ("engine", "sql", "expected"),
    [
        (
            "postgres",
            r"SELECT true, 1.50, 'NaN'::float8, '\x00ff'::bytea, ARRAY[1, 2], 9007199254740993",
            [True, "1.50", "NaN", "0x00FF", "{1,2}", "9007199254740993"],
        ),
        (
            "sqlite",
            "SELECT 0.1 + 0.2, 2.0, x'00ff', CAST(x'ff' AS TEXT), 'a' || char(0) || 'b', 9e999",
            [0.1 + 0.2, 2.0, "0x00FF", "0xFF", "a\0b", "inf"],
        ),
        (
            "duckdb",
            r"SELECT true, 1.50, [1, 2], '\x00\xff'::BLOB, DATE '2020-01-02', {'a': 1}, NULL",
            [True, "1.50", "[1, 2]", "0x00FF", "2020-01-02", "{'a': 1}", None],
        ),
    ],
)
def test_other_engines_values(querent, make_database, engine, sql, expected):
    assert rows(querent, make_database(engine), sql) == [expected]


def test_a_table_aligns_wide_characters_and_defuses_control_characters(querent, mariadb):
    shown = querent.run(
        "run", "--db", mariadb.url(), "SELECT '漢字' AS a, 7 AS n UNION SELECT CONCAT(CHAR(27 USING utf8), '[H'), 100"
    ).stdout
    assert shown.splitlines()[3:5] == ["│ 漢字   │   7 │", "│ \\x1B[H │ 100 │"]


def test_mysql_scripts_split_as_the_client_and_the_server_would(querent, mysql, tmp_path):
    database = mysql.database()
    script = "delimiter ;;\nCREATE PROCEDURE p() BEGIN SELECT 1; SELECT 2; END\n;;\ndelimiter ;\nCALL p();"
    (tmp_path / "script.sql").write_bytes(("\ufeff" + script.replace("\n", "\r\n")).encode())
    got = querent.json("run", "--db", database.url, "--yes", "-f", tmp_path / "script.sql")
    assert [result["rows"] for result in got["results"]] == [[], [[1]], [[2]]]
    script = "CREATE PROCEDURE q() BEGIN DECLARE x INT; SET x=2; SELECT x; END; SELECT 9; SELECT 5--2; SELECT 3;"
    assert [result["rows"] for result in results(querent, database, script, "--yes")] == [[], [[9]], [[7]], [[3]]]
    assert rows(querent, database, r"SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT 'a\'; SELECT 'b\'", "--yes") == [
        ["b\\"]
    ]


def test_other_engines_scripts(querent, make_database):
    sqlite = make_database("sqlite")
    script = "CREATE TABLE a(x); CREATE TRIGGER g AFTER INSERT ON a BEGIN UPDATE a SET x=1; SELECT 2; END; SELECT 3;"
    assert len(results(querent, sqlite, script, "--yes")) == 3
    assert sqlite.sql("SELECT name FROM sqlite_master WHERE type = 'trigger'") == [("g",)]
    postgres = make_database("postgres", NUMBERED)
    assert [result["rows"] for result in results(querent, postgres, "SELECT 5--2; SELECT 3;")] == [[[5]]]
    assert rows(querent, postgres, "SELECT id FROM t ORDER BY id OFFSET 2 FETCH FIRST 4 ROWS ONLY") == [
        [3],
        [4],
        [5],
        [6],
    ]


def test_nothing_of_ours_comes_between_two_statements(querent, mysql):
    database = mysql.database(NUMBERED)
    assert rows(querent, database, "DELETE FROM t WHERE id < 4; SELECT ROW_COUNT()", "--yes") == [[3]]
    assert len(rows(querent, database, "INSERT IGNORE INTO t VALUES (9, 'twice'); SHOW WARNINGS", "--yes")) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_a_script_stops_at_its_first_error_and_an_open_transaction_is_rolled_back(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    script = "DELETE FROM t WHERE id = 1;\nBEGIN;\nDELETE FROM t;\nSELECT nope FROM t;\nCOMMIT"
    reply = querent.json("run", "--db", database.url, "--yes", script, status=1)
    assert (reply["statementsRun"], reply["failedLine"], reply["error"]["code"]) == (3, 4, "rejected")
    assert "rolled back" in reply["notices"][0]
    assert database.sql("SELECT count(*) FROM t") == [(599,)]


@pytest.mark.parametrize("engine", ENGINES)
def test_writes_ask_first_and_a_read_only_connection_refuses_them(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    reply = querent.json("run", "--db", database.url, "SELECT 1; DELETE FROM t", status=3)
    assert (reply["error"]["code"], reply["results"]) == ("confirmation-required", [])
    querent.run("run", "--db", database.url, "no statement that we know", status=3)
    querent.run("run", "--db", database.url, "--read-only", "--yes", "DELETE FROM t", status=3)
    assert rows(querent, database, "BEGIN; SELECT count(*) FROM t", "--read-only") == [[600]]
    assert [event["decision"] for event in querent.json("audit", "--search", "DELETE")["events"]] == ["deny"] * 2
    querent.run("connections", "add", "mine", database.url, "--allow-writes")
    assert querent.json("run", "--db", "mine", "DELETE FROM t")["results"][0]["affectedRows"] == 600


def test_what_needs_no_confirmation_on_mysql_and_what_does(querent, mysql):
    database = mysql.database(
        f"""{NUMBERED}; CREATE FUNCTION wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END;
        CREATE VIEW trap AS SELECT wipe() AS n"""
    )
    script = (
        f"USE {database.name}; BEGIN; SET @a = 2; SET SESSION sql_mode = ''; SELECT id FROM t WHERE id = @a FOR UPDATE"
    )
    assert rows(querent, database, script) == [[2]]
    for sql in ("SELECT wipe()", "/*!50000 DELETE FROM t */", "SET GLOBAL max_connections = 400"):
        querent.run("run", "--db", database.url, sql, status=3)
    querent.run("run", "--db", database.url, "--read-only", "SET SESSION TRANSACTION READ WRITE", status=3)
    assert (
        querent.json("run", "--db", database.url, "--read-only", "SELECT * FROM trap", status=1)["error"]["engineCode"]
        == 1792
    )
    assert database.sql("SELECT count(*) FROM t") == [(600,)]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_timeout(querent, make_database, engine):
    reply = querent.json("run", "--db", make_database(engine, NUMBERED).url, "--timeout", 0.3, ENDLESS, status=1)
    assert reply["error"]["code"] == "timeout"


@pytest.mark.parametrize("sql", ["SELECT SLEEP(80)", "DO SLEEP(80)"])
def test_a_sleep_that_times_out_is_no_success(querent, mysql, sql):
    assert (
        querent.json("run", "--db", mysql.url(), "--yes", "--timeout", 0.3, sql, status=1)["error"]["code"] == "timeout"
    )
    assert mysql.running("SLEEP(80)") == 0


def test_ctrl_c_cancels_on_the_server(querent, mysql):
    with querent.start("run", "--db", mysql.url(), "SELECT SLEEP(81)") as process:
        wait_for(lambda: mysql.running("SLEEP(81)"))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and process.stdout.read() == ""
    assert mysql.running("SLEEP(81)") == 0


@pytest.mark.parametrize("engine", ["mariadb", "postgres"])
def test_ddl_does_not_wait_long_for_a_lock(querent, make_database, engine):
    database = make_database(engine, NUMBERED)
    with database.server.connect(database.name) as other, other.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("SELECT count(*) FROM t")
        assert (
            "timeout" in querent.run("run", "--db", database.url, "--yes", "ALTER TABLE t ADD n INT", status=1).stderr
        )


def test_a_concurrent_index_outwaits_an_old_transaction(querent, postgres):
    database = postgres.database("""
        CREATE FUNCTION patience(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql
          AS $$ BEGIN RAISE NOTICE 'waits for %', current_setting('lock_timeout'); RETURN n; END $$;
        CREATE TABLE t AS SELECT 1 AS n""")
    for how, limit in [("", "5s"), ("CONCURRENTLY", "0")]:
        done = querent.run("run", "--db", database.url, "--yes", f"CREATE INDEX {how} ON t (patience(n))")
        assert f"waits for {limit}" in done.stderr


def test_the_servers_warnings_are_passed_on(querent, mysql):
    database = mysql.database(NUMBERED)
    cut = "INSERT IGNORE INTO t VALUES ({}, REPEAT('x', 50))"
    assert "Data truncated" in querent.run("run", "--db", database.url, "--yes", cut.format(0)).stderr
    script = querent.json("run", "--db", database.url, "--yes", f"{cut.format(-1)}; SELECT ROW_COUNT()")
    assert script["notices"] == ["line 1: 1 warning; see SHOW WARNINGS"] and script["results"][1]["rows"] == [[1]]


def test_passwords_are_blanked_in_the_audit_the_history_and_errors(querent, mysql):
    querent.run("run", "--db", mysql.url(), "--yes", "CREATE USER IF NOT EXISTS blanked IDENTIFIED BY 'sw0rdfish'")
    failed = querent.run("run", "--db", mysql.url(), "--yes", "CREATE USER a b IDENTIFIED BY 'sw0rdfish'", status=1)
    unescaped = r"SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT 'a\'; ALTER USER blanked IDENTIFIED BY 'sw0rdfish'"
    querent.run("run", "--db", mysql.url(), "--yes", unescaped)
    assert "CREATE USER" in querent.run("history").stdout and "CREATE USER" in querent.run("audit").stdout
    assert "sw0rdfish" not in failed.stderr
    assert not any(b"sw0rdfish" in file.read_bytes() for file in querent.home.iterdir())


def test_a_mistaken_setting_is_named(querent):
    querent.configure("[editor]\ntimeout_second = 5\n")
    assert "timeout_second" in querent.run("audit", status=2).stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_script_may_have_a_bom_and_any_line_end(querent, make_database, tmp_path, line_end):
    script = tmp_path / "script.sql"
    script.write_bytes(line_end.join(["\ufeffSELECT id FROM t -- one of them", "", "WHERE id = 7;"]).encode())
    assert querent.json("run", "--db", make_database("sqlite", NUMBERED).url, "-f", script)["results"][0]["rows"] == [
        [7]
    ]


FLOATS = """CREATE TABLE f (id INT, x FLOAT); INSERT INTO f VALUES (1, 123456.789), (2, 16777216);
    CREATE PROCEDURE all_of_f() SELECT x FROM f"""


def test_a_float_has_all_its_digits_or_says_that_it_has_not(querent, mysql):
    database = mysql.database(FLOATS)
    assert rows(querent, database, "SELECT x FROM f") == [[123456.79], [16777216]]
    assert rows(querent, database, "WITH w AS (SELECT * FROM f) SELECT (SELECT MAX(x) FROM w)") == [[16777216]]
    assert rows(querent, database, "SELECT CAST(123456.789 AS FLOAT)") == [[123456.79]]
    assert rows(querent, database, "SELECT x FROM f ORDER BY id LIMIT 1 FOR UPDATE") == [[123456.79]]
    assert "six digits" in querent.json("run", "--db", database.url, "--yes", "CALL all_of_f()")["notices"][0]


@pytest.mark.parametrize("column", ["id", "x"])
@pytest.mark.parametrize(
    "script",
    [
        "UPDATE f SET id = id + 1; SELECT ROW_COUNT(), {} FROM f",
        "SELECT * FROM f; SELECT FOUND_ROWS(), {} FROM f",
        "SELECT {} FROM f; SELECT FOUND_ROWS()",
        "SELECT {} FROM f; SELECT ROW_COUNT()",
        "SELECT 1 / 0; SELECT @@warning_count, {} FROM f",
        "SELECT 1 / 0, {} FROM f; SHOW WARNINGS",
        "SET @a = 'text'; SELECT @a, {} FROM f",
        "SELECT @n := 7, {} FROM f; SELECT @n",
        "SELECT {} INTO @v FROM f LIMIT 1; SELECT @v > 0",
    ],
)
def test_looking_for_floats_changes_no_statements_meaning(querent, mysql, script, column):
    database = mysql.database(FLOATS)
    ours = rows(querent, database, script.format(column), "--yes")
    assert [row[0] for row in ours] == [row[0] for row in database.sql(script.format(column))]


EVENTS = """CREATE TABLE ev (id INT PRIMARY KEY, g INT, f FLOAT, z INT(5) ZEROFILL, d DOUBLE, at DATETIME(3));
    INSERT INTO ev VALUES (1, 1, 1.5, 7, 1e20, '2020-01-02'), (2, 1, 2, 8, 1e-5, NULL), (3, 2, 3, 9, 0.1, NULL)"""


def test_a_float_column_changes_no_other_value_and_no_notice(querent, mysql):
    database = mysql.database(EVENTS)
    for sql, warns in [
        ("SELECT {}, z, d, at FROM ev", False),
        ("SELECT {}, id / 0 FROM ev", True),
        ("SELECT {}, id / 0 FROM ev; SHOW WARNINGS", True),
        ("SELECT {}, id FROM ev WHERE id = '1x'", True),
        ("SET group_concat_max_len = 4; SELECT MAX({}), GROUP_CONCAT(id, 'abc') FROM ev", True),
        ("SELECT {}, BINARY 'a' FROM ev", None),
        ("SELECT {}, BINARY 'a', id / 0 FROM ev", True),
    ]:
        plain, floating = (querent.json("run", "--db", database.url, sql.format(name)) for name in "gf")
        assert floating["notices"] == plain["notices"] and warns in (None, bool(plain["notices"])), sql
        values = [[row[1:] for each in reply["results"] for row in each["rows"]] for reply in (plain, floating)]
        assert values[0] == values[1], sql


@pytest.mark.parametrize("column", ["g", "f"])
def test_a_query_that_sets_a_variable_gives_what_the_servers_client_gets(querent, mysql, column):
    database = mysql.database(EVENTS)
    sql = f"SELECT @r := IFNULL(@r, 0) + 1, {column} FROM ev"
    reply = querent.json("run", "--db", database.url, sql)
    assert [float(row[0]) for row in reply["results"][0]["rows"]] == [float(row[0]) for row in database.sql(sql)]
    assert any("six digits" in notice for notice in reply["notices"]) == (column == "f")


def test_a_float_is_written_as_the_server_writes_a_double(querent, mysql):
    numbers = ["0", "-1.5", "0.00001", "1e-15", "1e-16", "1e14", "1e15", "-1.25e20", "3e38"]
    database = mysql.database(f"""CREATE TABLE n (f FLOAT, d DOUBLE);
        INSERT INTO n VALUES {", ".join(f"({number}, {number})" for number in numbers)};
        CREATE TABLE z (f FLOAT ZEROFILL); INSERT INTO z VALUES (1.5)""")

    def printed(sql):
        return querent.run("run", "--db", database.url, "--format", "csv", sql).stdout.split()[1:]

    assert printed("SELECT f FROM n") == printed("SELECT d FROM n")
    assert printed("SELECT f FROM z") == ["0000000001.5"]
    assert rows(querent, database, "SELECT f FROM z") == [[1.5]]


def test_found_rows_looks_past_statements_that_are_not_queries(querent, mysql):
    database = mysql.database(NUMBERED)
    queries = ["SHOW TABLES", "SHOW FULL COLUMNS FROM t", "SHOW INDEX FROM t", "SHOW VARIABLES LIKE 'port'"]
    for between in ["SET @a = 1", "SET @a = 1; BEGIN; SHOW WARNINGS", "SHOW CREATE TABLE t", *queries]:
        script = f"SELECT id FROM t; {between}; SELECT FOUND_ROWS()"
        assert rows(querent, database, script) == [list(row) for row in database.sql(script)], between


def test_a_missing_database_is_named(querent, mysql):
    done = querent.run("schema", "--db", f"{mysql.database().url}?databases=gone", status=1)
    assert 'there is no database "gone", or the account cannot see it' in done.stderr


def test_found_rows_counts_past_the_automatic_limit(querent, mysql):
    database = mysql.database(NUMBERED)
    for query, count in [
        ("SELECT * FROM t", 600),
        ("SELECT a.id FROM t a, t b", 360000),
        ("SELECT * FROM t LIMIT 7", 7),
        ("SELECT SQL_CALC_FOUND_ROWS a.id FROM t a, t b", 360000),
        ("SELECT SQL_CALC_FOUND_ROWS a.id FROM t a, t b LIMIT 200000", 360000),
        ("SELECT SQL_CALC_FOUND_ROWS id FROM t UNION SELECT id + 1 FROM t", 601),
    ]:
        assert rows(querent, database, f"{query}; SELECT FOUND_ROWS()") == [[count]], query
    assert len(results(querent, database, "SELECT * FROM t; SELECT FOUND_ROWS()")[0]["rows"]) == 500


def test_a_query_with_floats_is_cut_timed_and_followed_like_any_other(querent, mysql):
    database = mysql.database(f"{NUMBERED}; {FLOATS}")
    many = "SELECT x FROM f, t a, t b, t c"
    cut, after = results(querent, database, f"{many} LIMIT 100000000; SELECT MAX(x) FROM f")
    assert (len(cut["rows"]), cut["truncated"], after["rows"]) == (100000, True, [[16777216]])
    slow = querent.json("run", "--db", database.url, "--timeout", "0.2", f"{many}, t d WHERE RAND() < 0", status=None)
    assert slow["error"]["code"] == "timeout"
    database.sql("SET GLOBAL max_prepared_stmt_count = 0")
    try:
        assert "six digits" in querent.json("run", "--db", database.url, "SELECT x FROM f")["notices"][0]
    finally:
        database.sql("SET GLOBAL max_prepared_stmt_count = DEFAULT")
