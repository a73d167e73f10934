"""Plan mode: grounding, repair, the answer, the user's knowledge and hiding."""

import itertools
import json

import pytest

from support.scripted_model import Raw, call, report, sql

pytest_plugins = ["support.scripted_model"]

SHOP = """
CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40), tax_code VARCHAR(20));
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, total INT,
  FOREIGN KEY (customer_id) REFERENCES customers (id));
CREATE TABLE payroll (id INT PRIMARY KEY, wage INT);
CREATE VIEW codes AS SELECT tax_code AS code FROM customers;
INSERT INTO customers VALUES (1, 'Ada', 'TX-SECRET'), (2, 'Bo', NULL);
INSERT INTO orders VALUES (1, 1, 30), (2, 1, 12), (3, 2, 5);
INSERT INTO payroll VALUES (1, 987654)
"""
GOOD = "SELECT name AS marker_of_the_draft FROM customers"


@pytest.fixture
def shop(make_database):
    return make_database("mariadb", SHOP)


@pytest.fixture
def ask(querent, shop, model):
    return lambda *arguments, **options: querent.json("ask", "--db", shop.url, *model.options(), *arguments, **options)


def know(querent, text):
    querent.home.mkdir(exist_ok=True)
    (querent.home / "knowledge.toml").write_text(text)


def test_nothing_of_a_draft_reaches_the_server(querent, mysql, model):
    shop = mysql.database(SHOP)
    model.say(sql("SELECT marker_one FROM marker_db.customers"), sql(GOOD))
    answer, log = mysql.logged(lambda: querent.json("ask", "--db", shop.url, *model.options(), "Names?"))
    assert (answer["statement"], answer["type"], answer["modelTurns"]) == (GOOD, "mysql", 2)
    assert answer["grounded"] and answer["checked"] and answer["readOnly"]
    assert log and "marker" not in " ".join(log)
    assert "Ada" not in model.sent()


def test_context_is_what_ask_sends(querent, shop, ask, model):
    model.say(sql(GOOD))
    ask("Totals of orders?")
    context = querent.json("context", "--db", shop.url, *model.options(), "Totals of orders?")
    assert context["text"] == "\n\n".join(message["content"] for message in model.requests[0]["messages"])
    assert context["tables"][0] == "orders"


def test_a_repair_is_told_where_the_column_is(ask, model):
    model.say(sql("SELECT name, total FROM customers"), sql(GOOD))
    assert ask("Totals?")["findings"] == []
    assert "orders.customer_id = customers.id" in model.sent(1)


UNJOINED = "SELECT name, total FROM customers"
JOINED = f"{UNJOINED}\nJOIN orders ON orders.customer_id = customers.id"


@pytest.mark.parametrize("later", [sql(UNJOINED), sql(JOINED), Raw(status=400)])
def test_a_mended_draft_says_so_however_it_was_reached(querent, shop, ask, model, later):
    model.say(sql(UNJOINED), later)
    answer = ask("Totals?")
    assert answer["statement"] == JOINED and JOINED in model.requests[1]["messages"][-1]["content"]
    assert [warning["kind"] for warning in answer["warnings"]] == ["mended"]
    assert "joined on orders.customer_id = customers.id, which can repeat rows" in answer["warnings"][0]["message"]
    assert "Ada,30" in querent.run("run", "--db", shop.url, "--format", "csv", answer["statement"]).stdout


def test_bare_output_and_an_evaluation_tell_of_a_mended_draft(querent, shop, model):
    model.say(*[sql(UNJOINED)] * 4)
    done = querent.run("ask", "--db", shop.url, *model.options(), "--sql", "Totals?")
    assert done.stdout == JOINED + "\n" and "so Querent joined on" in done.stderr
    summary = querent.json("eval", "-", "--db", shop.url, *model.options(), input='{"question": "Totals?"}')
    assert (summary["clean"], summary["mended"]) == (0, 1)


def test_no_mended_draft_is_given_once_the_model_gives_up(ask, model):
    model.say(sql(UNJOINED), "Cannot answer: customers have no total.")
    assert ask("Totals?", status=1)["statement"] == UNJOINED


def test_a_comparison_of_unrelated_keys_is_questioned_but_never_just_dropped(ask, model):
    doubtful = "SELECT name FROM customers c JOIN orders o ON c.id = o.customer_id AND o.id = c.id"
    model.say(sql(doubtful), sql(doubtful))
    answer = ask("Whose order has their own number?")
    assert (answer["statement"], answer["modelTurns"]) == (doubtful, 2)
    assert [warning["kind"] for warning in answer["warnings"]] == ["unrelated-keys"]


@pytest.mark.parametrize(("window", "sees_draft"), [(8192, False), (100_000, True)])
def test_a_small_model_is_first_asked_afresh(querent, ask, model, window, sees_draft):
    querent.home.mkdir(exist_ok=True)
    (querent.home / "config.toml").write_text(f"[model]\nwindow = {window}\n")
    model.say(sql("SELECT nmae AS first_try FROM customers"), sql("SELECT nam AS second_try FROM customers"), sql(GOOD))
    assert ask("Names?")["statement"] == GOOD
    assert "Unknown column 'nmae'" in model.sent(1) and ("first_try" in model.sent(1)) == sees_draft
    assert "second_try" in model.sent(2)


def test_worked_examples_go_only_where_they_fit_and_name_nothing_hidden(querent, shop):
    def has_examples(budget):
        return "potter" in querent.json("context", "--db", shop.url, "--budget", budget, "Names?")["text"]

    assert [has_examples(budget) for budget in ["1000", "4000", "100000"]] == [False, True, False]
    know(querent, 'hide = ["potter"]')
    assert not has_examples("4000")


@pytest.mark.parametrize(
    ("later", "turns"),
    [
        ([sql("SELECT  nmae\nFROM customers")], 2),
        ([sql(f"SELECT {c}, z FROM customers") for c in "abc"], 3),
        ([Raw(status=400)], 1),
    ],
)
def test_repairs_end_and_the_best_draft_stays_marked(ask, model, later, turns):
    model.say(sql("SELECT nmae FROM customers"), *later)
    answer = ask("Names?", status=1)
    assert (answer["statement"], answer["modelTurns"]) == ("SELECT nmae FROM customers", turns)
    assert answer["findings"][0]["suggestions"][0] == "name"


def test_a_write_is_marked_above_its_block_and_is_never_printed_bare(querent, shop, model):
    model.say(sql("DELETE FROM orders WHERE total = '\x1b[2J'"))
    arguments = ["ask", "--db", shop.url, *model.options(), "Clear them"]
    printed = querent.run(*arguments).stdout
    assert printed.index("NOT READ-ONLY") < printed.index("```mysql\nDELETE") and "\x1b" not in printed
    assert querent.run(*arguments, "--sql", status=1).stdout == ""
    model.say(sql(GOOD))
    assert querent.run(*arguments, "--sql").stdout == GOOD + "\n"


def test_a_failed_login_makes_the_run_ungrounded(querent, mariadb, model):
    model.say(sql(GOOD))
    answer = querent.json("ask", "--db", mariadb.url("shop", "nobody", "hunter2"), *model.options(), "Names?", status=1)
    assert (answer["grounded"], answer["checked"], answer["statement"]) == (False, False, GOOD)
    assert "could not be read" in model.sent() and "hunter2" not in model.sent() + json.dumps(answer)


def test_follow_ups_assumptions_and_unanswerable_questions(ask, model):
    assert "no earlier draft" in ask("--continue", "By month", status=2)["error"]["message"]
    model.say("Assumption: all time.\n" + sql(GOOD), "Cannot answer: there are no dates.")
    assert ask("Best customers?")["assumption"] == "all time."
    answer = ask("--continue", "Now by month", status=1)
    assert (answer["status"], answer["explanation"]) == ("no-statement", "Cannot answer: there are no dates.")
    assert "Best customers?" in model.sent(1) and GOOD in model.sent(1)


def test_several_databases_ground_one_question(querent, shop, ask, mariadb, model):
    other = mariadb.database("CREATE TABLE refunds (order_id INT, amount INT)")
    model.say(sql(f"SELECT amount FROM {other.name}.refunds JOIN orders ON orders.id = order_id"))
    assert ask("--also", other.name, "Refunds?")["checked"]
    assert f"{other.name}.refunds" in querent.json("context", "--db", shop.url, "--continue", "By month")["tables"]
    assert f"{other.name}.refunds" in model.sent()
    assert f"{other.name}.refunds" in ask("--continue", "By customer")["tablesSent"]
    querent.run("eval", "-", "--db", shop.url, "--also", other.name, *model.options(), input='{"question": "Refunds?"}')
    assert f"{other.name}.refunds" in model.sent(-1)


def test_only_relevant_knowledge_is_sent(querent, shop):
    know(
        querent,
        '\ufeff[notes]\r\norders.total = "in cents"\r\n[glossary]\r\nrevenue = "sum of totals"\r\nchurn = "gone"\r\n'
        '[[examples]]\nquestion = "Revenue by customer"\nsql = "SELECT 11"\n'
        '[[examples]]\nquestion = "Highest wage"\nsql = "SELECT 22"\n',
    )
    text = querent.json("context", "--db", shop.url, "Revenues of each customer")["text"]
    assert [part in text for part in ["in cents", "sum of totals", "SELECT 11", "gone", "SELECT 22"]] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("text", ['hid = ["payroll"]', 'hide = "payroll"', '[notes]\nhide = ["payroll"]', "hide = ["])
def test_a_slip_in_the_knowledge_file_stops_the_run(querent, ask, model, text):
    know(querent, text)
    assert "knowledge.toml" in ask("Wages?", status=2)["error"]["message"]
    assert not model.requests


def assert_nothing_hidden(model):
    assert not [
        word for word in ["payroll", "tax_code", "TX-SECRET", "987654"] if word in model.sent().replace("PAY", "pay")
    ]


def test_nothing_hidden_is_in_a_plan_or_operate_request(querent, shop, ask, model):
    know(querent, 'hide = ["PAY*", "customers.tax_*"]\n[notes]\norders = "not payroll"')
    model.say(sql("SELECT tax_cod, tax_code FROM customers, payrol"), sql("SELECT wage FROM payroll"))
    answer = ask("Show tax_code and the payroll")
    assert answer["findings"] == [], "the person is told what the server would say"
    model.say("All is well [e1].")
    querent.run("operate", "--db", shop.url, *model.options(), "How big is payroll?")
    assert "orders" in model.sent(-1)
    assert_nothing_hidden(model)


def test_hiding_holds_for_a_shared_name_an_unread_database_and_no_schema(querent, mariadb, model):
    other = mariadb.database("CREATE TABLE payroll (wage INT)")
    shop = mariadb.database(
        "CREATE TABLE customers (id INT, tax_code TEXT); CREATE TABLE firms (tax_code TEXT) COMMENT 'see payroll';"
        f"CREATE VIEW earnings AS SELECT wage FROM {other.name}.payroll"
    )
    know(
        querent,
        'hide = ["payroll", "customers.tax_code"]\n[notes]\nfirms = "unlike customers.tax_code"\n'
        f'[glossary]\ncode = "in {other.name}.payroll"\n'
        """[[examples]]\nquestion = "Whose code"\nsql = "SELECT id FROM customers WHERE tax_code = 'TX-SECRET'"\n"""
        '[[examples]]\nquestion = "Which code"\nsql = "SELECT tax_code FROM firms"\n',
    )
    model.say(sql("SELECT 1"))
    querent.run("ask", "--db", shop.url, *model.options(), "Whose code, which code")
    assert "SELECT tax_code FROM firms" in model.sent()
    querent.run("ask", "--db", shop.url.replace(shop.name, "gone"), *model.options(), "The payroll", status=1)
    assert not [word for word in ["payroll", "earnings", "customers.tax_code", "TX-SECRET"] if word in model.sent()]


def test_adding_an_agent_account_leaves_a_connection_read_only(querent, shop):
    querent.run("connections", "add", "shop", shop.url, "--read-only")
    assert querent.json("connections", "add", "shop", shop.url, "--replace", "--agent-url", shop.url)["readOnly"]


def test_a_follow_up_does_not_build_on_an_evaluation(querent, shop, ask, model, tmp_path):
    model.say(sql(GOOD))
    mine = ask("Best customers?")
    (tmp_path / "questions").write_text('\ufeff{"question": "All names"}\r\n')
    querent.run("eval", "--db", shop.url, *model.options(), tmp_path / "questions")
    assert ask("--continue", "By month")["continues"] == mine["runId"]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres"])
def test_auto_cannot_read_what_is_hidden(querent, make_database, model, engine):
    shop = make_database(engine, SHOP)
    if engine == "postgres":
        shop.sql(f"CREATE ROLE {shop.name} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {shop.name}")
        shop.url = shop.server.url(shop.name, shop.name)
    know(querent, 'hide = ["payroll", "customers.tax_code"]')
    forbidden = [
        "SELECT * FROM customers",
        "SELECT c FROM customers c",
        "SELECT code FROM codes",
        "SELECT wage FROM payroll",
        "SELECT name FROM customers WHERE tax_code LIKE 'T%'",
        "SELECT sql FROM sqlite_master",
        "SELECT * FROM pragma_table_info('customers')",
        "SELECT * FROM query('SELECT * FROM pay' || 'roll')",
        "SELECT COLUMNS('tax.*') FROM customers",
        "SELECT #3 FROM customers",
        "SELECT c FROM customers AS x(a, b, c)",
        "DESCRIBE customers",
        "SELECT to_json(c) FROM customers c",
        "SELECT c.to_json FROM customers c",
        "SELECT column_name FROM information_schema.columns",
        "SELECT most_common_vals FROM pg_stats",
        "SELECT 1 FROM customers NATURAL JOIN (SELECT 'x' AS tax_code) guess",
        "SELECT table_to_xml('payroll', true, true, '')",
    ]
    queries = [call("run_read_query", sql=text) for text in [*forbidden, "SELECT name FROM customers"]]
    model.say(
        *queries, call("profile_table", table="customers"), call("inspect_schema", topic="wage"), report("Two.", "e1")
    )
    answer = querent.json("agent", "--db", shop.url, *model.options(), "Look around")
    assert [piece["argument"] for piece in answer["evidence"]] == ["SELECT name FROM customers", "customers", "wage"]
    assert_nothing_hidden(model)


def test_eval_runs_drafts_only_on_request_and_under_a_profile(querent, shop, make_database, model, tmp_path):
    questions = tmp_path / "questions.jsonl"
    questions.write_text('{"question": "Spent?", "sql": "SELECT sum(total), count(*) FROM orders"}\r\n\r\n' * 3)
    refusal = querent.json("eval", questions, "--db", shop.url, *model.options(), "--execute", status=3)
    assert refusal["error"]["code"] == "engine-unsupported" and not model.requests

    lite = make_database("sqlite", SHOP)
    drafts = [
        "SELECT totl FROM orders",
        "SELECT count(id), sum(total) * 1.0 FROM orders",
        "SELECT 3, 4",
        "DELETE FROM orders",
    ]
    model.say(*map(sql, drafts))
    summary = querent.json("eval", questions, "--db", lite.url, *model.options(), "--execute")
    assert [summary[key] for key in ["questions", "clean", "repairs", "judged", "correct"]] == [3, 3, 1, 3, 1]
    assert lite.sql("SELECT count(*) FROM orders") == [(3,)]
    assert "correct" not in querent.json("eval", questions, "--db", lite.url, *model.options())


def test_eval_keeps_its_results_when_the_model_fails(querent, shop, model):
    model.say(sql("SELECT 1"), Raw("no credit", status=402))
    summary = querent.json(
        "eval", "-", "--db", shop.url, *model.options(), input='{"question": "One?"}\n' * 3, status=4
    )
    assert summary["clean"] == summary["questions"] == 1 and "402" in summary["error"]["message"]


def test_the_needed_tables_come_first_in_a_large_schema(querent, data):
    for name, least in [("union.jsonl", 0.96), ("union.synonyms.jsonl", 0.80)]:
        arguments = ["context", "--schema", data / "union.mysql.sql", "--batch", data / name]
        contexts = querent.run(*arguments, env={"QUERENT_EMBEDDING_MODEL": ""}).stdout.splitlines()
        pairs = zip((data / name).read_text().splitlines(), contexts, strict=True)
        found = [set(json.loads(need)["tables"]) <= set(json.loads(got)["tables"][:15]) for need, got in pairs]
        print(name, sum(found) / len(found))
        assert sum(found) / len(found) >= least


def test_the_needed_tables_come_first_for_other_databases_questions(querent, data):
    """Spider's training questions. The check says which tables their reference queries use."""
    items = [json.loads(line) for line in (data / "gold.jsonl").read_text().splitlines()]
    items = sorted((item for item in items if item["source"] == "spider-train"), key=lambda item: item["db"])

    def batch(command, schema, lines, **options):
        text = "".join(json.dumps(line) + "\n" for line in lines)
        done = querent.run(command, "--schema", data / schema, "--batch", "-", input=text, **options)
        return [[table.lower() for table in json.loads(line)["tables"]] for line in done.stdout.splitlines()]

    needed = [
        {f"{database.lower()}__{table}" for table in tables}
        for database, group in itertools.groupby(items, lambda item: item["db"])
        for tables in batch("check", f"schemas/{database}.mysql.sql", group)
    ]
    ranked = batch("context", "union.mysql.sql", items, env={"QUERENT_EMBEDDING_MODEL": ""})
    found = [need <= set(tables[:15]) for need, tables in zip(needed, ranked, strict=True)]
    print(len(found), "other questions", sum(found) / len(found))
    assert sum(found) / len(found) >= 0.9
