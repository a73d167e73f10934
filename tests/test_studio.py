"""The studio in Chromium, against the real program and real databases."""

import csv
import json
import re
import threading
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from support.browser import Studio, chromium
from support.program import ROOT, TOKEN
from support.samples import ENDLESS, ENGINES, NUMBERED
from support.scripted_model import call, report, sql
from support.servers import free_port, wait_for

pytest_plugins = ["support.scripted_model"]

SHOP = f"""{NUMBERED};
CREATE TABLE orders (id INT PRIMARY KEY, t_id INT, total DECIMAL(30, 2), FOREIGN KEY (t_id) REFERENCES t (id));
INSERT INTO orders VALUES (1, 1, 9.5), (2, 1, 100), (3, 2, 20)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_studio(browser, querent, model, make_database):
    """`open_studio(engine, script)` gives a signed-in window, with its `database` and an `api` client."""
    with ExitStack() as stack:

        def open_on(engine, script=SHOP, **options):
            database = engine and make_database(engine, script)
            api = stack.enter_context(querent.serve(*(["--db", database.url] if engine else []), *model.options()))
            studio = Studio(browser, api.base_url, **options)
            stack.callback(check_and_close, studio)
            studio.database, studio.api = database, api
            return studio.sign_in()

        yield open_on


def check_and_close(studio):
    studio.context.close()
    assert studio.faults == []


@pytest.fixture
def held(model):
    """Keeps the model's draft back until it is set."""
    release = threading.Event()
    model.say(lambda: release.wait(60) and sql("SELECT name FROM t"))
    yield release
    release.set()


def test_ask_read_apply_run_and_export(open_studio, model):
    studio = open_studio("mysql84")
    studio.write("SELECT 'my unsaved work'")
    model.say(sql("DELETE FROM orders WHERE totl > 5 AND zzz = 1"))
    studio.ask("Drop the large orders")
    for marking in ("not read-only", "deletes rows", "zzz", "Did you mean total?", "Grounded on 2 tables"):
        expect(studio.answer).to_contain_text(marking)
    expect(studio.timeline).to_contain_text("Finished")
    expect(studio.timeline).not_to_contain_text(re.compile("DELETE|read-only|zzz"))

    model.say(sql("SELECT id, name FROM t"))
    studio.page.get_by_label("Follow up on this draft").check()
    studio.ask("No, list the names")
    expect(studio.answer).to_contain_text("SELECT id, name FROM t")
    assert "Drop the large orders" in model.sent(-1)
    studio.click("Apply to editor")
    expect(studio.editor).to_have_text("SELECT id, name FROM t")
    assert studio.api.get("/api/audit", params={"descriptor": "db.query"}).json()["events"] == []

    studio.editor.press("Control+Enter")
    expect(studio.results).to_contain_text("First 500 rows")
    studio.sort_by("id")
    expect(studio.results).to_contain_text("sorted on the server")
    studio.sort_by("id")
    expect(studio.cells.first).to_have_text("600")
    studio.click("Chart")
    expect(studio.results).to_contain_text("partial: 500 rows")
    with studio.page.expect_download() as download:
        studio.click("Export", "CSV")
    exported = csv.DictReader(download.value.path().read_text().splitlines())
    assert [int(row["id"]) for row in exported] == list(range(600, 0, -1))
    studio.click("Table", "Run unlimited")
    expect(studio.results).to_contain_text("600 rows")
    expect(studio.results).not_to_contain_text("First")

    studio.page.reload()
    studio.page.get_by_title("Query 1", exact=True).click()
    expect(studio.editor).to_have_text("SELECT 'my unsaved work'")
    assert len(studio.database.sql("SELECT * FROM orders")) == 3


def test_without_a_database_the_draft_is_ungrounded(open_studio, model):
    studio = open_studio("sqlite")
    studio.api.post("/api/connections", json={"id": "gone", "url": f"mysql://root@127.0.0.1:{free_port()}/shop"})
    studio.page.reload()
    studio.page.get_by_label("Connection", exact=True).select_option("gone")
    expect(studio.page.get_by_text("Could not read the schema")).to_be_visible()
    model.say(sql("SELECT name FROM t"))
    studio.ask("The names")
    expect(studio.answer.get_by_text("ungrounded", exact=True)).to_be_visible()


def test_the_first_load_is_small(open_studio):
    studio = open_studio("sqlite")
    expect(studio.editor).to_be_visible()
    assert 0 < studio.bytes_loaded() <= 350_000


def test_cancel_reaches_the_server(open_studio, mysql84):
    studio = open_studio("mysql84")
    studio.run(ENDLESS)
    wait_for(lambda: studio.page.get_by_role("timer").is_visible() and mysql84.running("FROM t a, t b"))
    studio.click("Cancel")
    expect(studio.results).to_contain_text("cancelled")
    wait_for(lambda: not mysql84.running("FROM t a, t b"))


def test_auto_is_refused_on_mysql_before_a_click_except_for_operate(open_studio, model):
    studio = open_studio("mysql84")
    reason = studio.api.get("/api/connections").json()["connections"][0]["autoRefusal"].split(". ")[0] + "."
    expect(studio.button("AUTO")).to_be_disabled()
    expect(studio.button("AUTO")).to_have_accessible_description(reason)
    studio.page.get_by_label("Workflow").select_option("operate")
    expect(studio.button("AUTO")).to_be_enabled()
    studio.visit("Settings")
    expect(studio.page.get_by_role("row").filter(has_text="refused")).to_contain_text(["MySQL"])
    assert model.requests == []


def test_an_auto_report_opens_its_rows_and_shows_its_budget(open_studio, model):
    studio = open_studio("sqlite")
    model.say(call("run_read_query", sql="SELECT name FROM t WHERE id = 77"), report("It has a name.", "e1"))
    studio.click("AUTO")
    studio.ask("What is row 77 called?")
    studio.button("Evidence e1").first.click()
    expect(studio.dialog.get_by_role("gridcell")).to_have_text(["n77"])
    expect(studio.page.get_by_role("region", name="Budget")).to_contain_text("Statements 1 of 30")
    assert studio.serious_violations() == []


def test_operate_says_what_is_unmeasured_and_why(open_studio):
    studio = open_studio("mariadb")
    studio.visit("Operate")
    expect(studio.page.get_by_role("region")).to_have_count(6)
    for panel in ("Slow queries", "Indexes"):
        expect(studio.page.get_by_role("region", name=panel)).to_contain_text(
            "unmeasured, because performance_schema is off"
        )


def test_a_run_outlasts_a_reload(open_studio, held):
    studio = open_studio("sqlite")
    studio.ask("The names")
    expect(studio.timeline).to_contain_text("Asking for a draft")
    studio.page.reload()
    expect(studio.button("Stop")).to_be_visible()
    held.set()
    expect(studio.answer).to_contain_text("SELECT name FROM t")
    expect(studio.timeline.get_by_text("Asking for a draft")).to_have_count(1)
    studio.click("Save as example")
    expect(studio.button("Saved as an example")).to_be_visible()
    assert studio.api.get("/api/knowledge").json()["examples"] == [
        {"question": "The names", "sql": "SELECT name FROM t"}
    ]


def test_a_statement_is_handed_to_the_rail_and_stop_ends_the_run(open_studio, model, held):
    studio = open_studio("sqlite")
    studio.write("SELECT 'é' AS one;\nSELECT 2 AS two")
    studio.click("Assist", "Optimize")
    wait_for(lambda: studio.button("Stop").is_visible() and model.requests)
    assert "SELECT 2 AS two" in model.sent() and "AS one" not in model.sent()
    studio.click("Stop")
    expect(studio.answer).to_contain_text("You stopped this run")


def test_the_editor_completes_checks_and_fixes(open_studio):
    studio = open_studio("mariadb")
    studio.write("SELECT 'ééé😀', nme FROM t")
    expect(studio.page.locator(".cm-lintRange-error")).to_have_text("nme")
    studio.click("Use name")
    expect(studio.editor).to_have_text("SELECT 'ééé😀', name FROM t")
    studio.write("SELECT 'ééééééééééééééééééééééééééé😀';\nSELECT 41 FROM orders o WHERE o")
    studio.page.keyboard.type(".to")
    studio.page.get_by_role("option", name="total").click()
    studio.page.keyboard.type(" > 50 AND o.id")
    expect(studio.page.get_by_role("option", name="id int")).to_be_visible()
    studio.page.keyboard.press("Enter")
    expect(studio.page.locator(".cm-line")).to_have_count(3)
    studio.click("Run")
    expect(studio.cells).to_have_text(["41"])
    studio.page.keyboard.press("Control+s")
    studio.page.get_by_label("Name", exact=True).fill("large/orders")
    studio.click("Save", "Saved")
    expect(studio.page.get_by_role("list", name="Saved queries")).to_contain_text("large/orders")
    studio.click("History")
    expect(studio.page.get_by_role("list", name="History")).to_contain_text("o.total > 50")


def test_a_write_is_confirmed_its_transaction_shows_and_more_rows_do_not_repeat_it(open_studio):
    studio = open_studio("postgres")
    studio.run("BEGIN; UPDATE orders SET total = total + 1; SELECT * FROM t")
    expect(studio.dialog).to_contain_text("UPDATE orders")
    studio.click("Run it", "Run unlimited")
    expect(studio.results.get_by_role("status")).to_contain_text("600 rows")
    studio.page.reload()
    expect(studio.page.get_by_text("A transaction is open")).to_be_visible()
    studio.click("Commit")
    expect(studio.page.get_by_text("A transaction is open")).to_be_hidden()
    assert studio.database.sql("SELECT total FROM orders WHERE id = 2")[0][0] == 101
    studio.run("CREATE TABLE added (id INT)")
    studio.click("Run it")
    expect(studio.page.get_by_role("tree")).to_contain_text("added")


def test_closing_a_tab_asks_first_and_rolls_back(open_studio):
    studio = open_studio("sqlite")
    studio.run("BEGIN; DELETE FROM orders")
    studio.click("Run it")
    expect(studio.results).to_contain_text("3 rows affected")
    studio.click("Close Query 1")
    expect(studio.dialog).to_contain_text("Its text is not saved. Its open transaction will be rolled back.")
    studio.click("Close tab")
    expect(studio.editor).not_to_contain_text("DELETE")
    assert len(studio.database.sql("UPDATE orders SET total = 0 RETURNING id")) == 3


def test_text_that_no_saved_query_holds_counts_as_unsaved(open_studio):
    studio = open_studio("sqlite")
    page = studio.page
    unsaved = page.get_by_role("img", name="not saved")
    studio.write("SELECT 1")
    studio.click("Save the query")
    page.get_by_label("Name", exact=True).fill("one")
    studio.click("Save")
    expect(unsaved).to_have_count(0)
    studio.run("SELECT 2")
    studio.click("History")
    page.get_by_role("list", name="History").get_by_role("button").click()
    expect(unsaved).to_have_count(1)

    studio.api.put("/api/queries/one", json={"sql": "SELECT 'a colleague'"})
    studio.click("Save the query", "Save")
    expect(page.get_by_role("dialog", name="Replace one?")).to_contain_text("a colleague")
    studio.click("Replace")
    expect(unsaved).to_have_count(0)
    studio.click("Saved", "Remove one", "Remove")
    expect(unsaved).to_have_count(1)


def test_rows_of_a_failed_statement_are_no_result_and_its_error_takes_no_value_to_the_model(open_studio, model):
    studio = open_studio("mysql84")
    studio.run("SELECT 'whole'; SELECT id, (SELECT o.id FROM orders o WHERE o.t_id = t.id - 5) FROM t")
    expect(studio.results).to_contain_text("more than 1 row")
    expect(studio.cells).to_have_text(["whole"])
    expect(studio.button("Export")).to_be_enabled()

    studio.database.sql("CREATE TABLE codes (code VARCHAR(20) PRIMARY KEY); INSERT INTO codes VALUES ('O''SECRET')")
    studio.run("INSERT INTO codes SELECT * FROM codes")
    studio.click("Run it")
    expect(studio.results).to_contain_text("SECRET")
    model.say(sql("SELECT nothing FROM codes"))
    studio.click("Ask for a fix")
    expect(studio.button("A draft with findings would be a bad example")).to_be_disabled()
    assert "Duplicate entry" in model.sent() and "SECRET" not in model.sent()


@pytest.mark.parametrize("action", ["run", "ask"])
def test_a_page_that_outlives_its_server_runs_nothing_on_the_next_database(
    browser, querent, make_database, model, action
):
    port = free_port()
    model.say(sql("SELECT 'drafted'"))
    with querent.serve("--db", make_database("sqlite", SHOP).url, *model.options(), port=port) as api:
        studio = Studio(browser, api.base_url).sign_in()
        studio.ask("What of it?")
        expect(studio.answer).to_contain_text("drafted")
        studio.write("SELECT 'for the first'")
    with querent.serve("--db", make_database("duckdb", "CREATE TABLE second (n INT)").url, port=port) as api:
        if action == "run":
            studio.click("Run all")
        else:
            studio.ask("And now?")
        expect(studio.page.get_by_role("status").get_by_text("now leads to another database")).to_contain_text(
            "come back"
        )
        expect(studio.page.get_by_role("treeitem")).to_contain_text(["second"])
        expect(studio.editor).not_to_contain_text("for the first")
        expect(studio.page.get_by_text("Ask in your own words")).to_be_visible()
        assert api.get("/api/history").json()["history"] == []
        check_and_close(studio)


def test_typing_while_the_server_is_down_says_so_and_raises_nothing(open_studio):
    studio = open_studio("sqlite")
    expect(studio.page.get_by_role("treeitem").first).to_be_visible()
    studio.api.process.terminate()
    studio.api.process.wait()
    with studio.page.expect_event("requestfailed", lambda request: request.url.endswith("/complete")):
        studio.editor.press_sequentially("SELECT * FROM ord")
    expect(studio.page.get_by_text("Querent does not answer").first).to_be_visible()


def test_the_tree_and_the_check_follow_use_and_the_tab_says_so(open_studio, mariadb):
    studio = open_studio("mariadb")
    other = mariadb.database(f"{SHOP}; CREATE TABLE faraway (distance INT)")
    table = studio.page.get_by_role("treeitem", name="faraway")
    notice = studio.page.get_by_text(f"This tab runs in {other.name}")
    studio.run(f"USE {other.name}")
    expect(notice).to_be_visible()
    expect(table).to_be_visible()
    studio.write("SELECT distanse FROM faraway")
    expect(studio.button("Use distance")).to_be_visible()
    studio.run("DELETE FROM orders")
    expect(studio.dialog).to_contain_text(f"in {other.name}?")
    studio.dialog.press("Escape")
    studio.run(f"USE {studio.database.name}")
    expect(studio.page.get_by_text("This tab runs in")).to_be_hidden()
    expect(table).to_be_hidden()


def test_a_draft_does_not_go_into_an_empty_tab_that_has_moved(open_studio, mariadb, model):
    studio = open_studio("mariadb")
    notice = studio.page.get_by_text("This tab runs in")
    studio.run(f"USE {mariadb.database(SHOP).name}")
    expect(notice).to_be_visible()
    studio.editor.press("Control+a")
    studio.editor.press("Delete")
    model.say(sql("SELECT id FROM orders"))
    studio.ask("Which orders are there?")
    studio.click("Apply to editor")
    expect(studio.editor).to_have_text("SELECT id FROM orders")
    expect(notice).to_be_hidden()


def test_the_editor_searches_and_a_chart_passes_over_a_flag(open_studio):
    studio = open_studio("sqlite")
    studio.run("SELECT id, total, total > 10 AS is_large FROM orders")
    studio.editor.press("Control+f")
    find = studio.page.get_by_role("textbox", name="Find", exact=True)
    find.press("Escape")
    expect(find).to_be_hidden()
    studio.click("Chart")
    expect(studio.results.get_by_role("combobox").last.locator(":checked")).to_have_text("total")


def test_the_grid_keeps_values_as_stored(open_studio):
    studio = open_studio("mysql84")
    document = '{"n": 12345678901234567890}'
    studio.run(
        f"""SELECT 10000000000000000000.02 AS n, NULL AS v, '{document}' AS j
        UNION ALL SELECT 10000000000000000000.01, '', '=1+1' UNION ALL SELECT -9, 'NULL', 'x'"""
    )
    expect(studio.results.locator(".null")).to_have_count(1)
    studio.cells.nth(0).click()
    for key in ("End", "Enter"):
        studio.page.keyboard.press(key)
    expect(studio.dialog.locator("pre")).to_have_js_property("textContent", '{\n  "n": 12345678901234567890\n}')
    for key in ("Escape", "Home", "s"):
        studio.page.keyboard.press(key)
    expect(studio.cells.first).to_have_text("-9.00")
    for key in ("Shift+ArrowDown", "Shift+End", "Control+c"):
        studio.page.keyboard.press(key)
    expect(studio.page.get_by_text("Copied 2 rows")).to_be_visible()
    copied = studio.page.evaluate("navigator.clipboard.readText()")
    assert copied == '-9.00\tNULL\tx\n10000000000000000000.01\t""\t\'=1+1'
    studio.page.get_by_label("Filter rows").fill("1+1")
    expect(studio.results).to_contain_text("1 of 3 rows")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_plan_marks_its_costly_step(open_studio, engine):
    studio = open_studio(engine)
    studio.run("SELECT * FROM t WHERE name <> 'it''s' AND id + 0 > (SELECT t_id FROM orders WHERE id = 1)", "Show plan")
    expect(studio.results.locator(".step").filter(has_text="costly step")).to_contain_text(re.compile("scan", re.I))


def test_markup_stays_text_and_every_page_is_accessible(open_studio, model):
    name, markup = "<img src=x onerror=alert(1)>", '<img src="/x"><a href="/x">a</a> ![i](/x) [a](/x)'
    studio = open_studio(
        "mariadb",
        f"""CREATE TABLE `{name}` (`<a href=x>` VARCHAR(99) PRIMARY KEY COMMENT '{markup}', n INT) COMMENT '{markup}';
        INSERT INTO `{name}` VALUES ('{markup}', 1)""",
    )
    page = studio.page

    def examine(text):
        expect(page.get_by_role("main")).to_contain_text(text)
        expect(page.locator("main img, main a:not([href^='#/'], [href='/licenses.txt'])")).to_have_count(0)
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("html")).to_have_attribute("data-theme", scheme)
            assert studio.serious_violations() == []

    model.say(f"{sql(f'SELECT n, missing FROM `{name}`')}\n{markup}")
    studio.ask(markup)
    expect(studio.answer.get_by_text(markup)).to_have_count(2)
    page.get_by_role("treeitem", name=name).click()
    page.get_by_role("tree").press("Enter")
    expect(studio.cells.first).to_have_text(markup)
    examine("<a href=x>")
    for link, text in [("Diagram", name), ("Operate", name), ("Audit", name), ("Knowledge", "Glossary")]:
        studio.visit(link)
        examine(text)
    studio.visit("Settings")
    examine("DuckDB")
    studio.visit("Security")
    examine(re.findall(r"^## ([\w ]+)", (ROOT / "docs/security.md").read_text(), re.M)[-1])


def test_connections_knowledge_and_the_audit_log(open_studio, mariadb):
    studio = open_studio(None)
    page = studio.page
    studio.click("Add a connection")
    page.get_by_label("Name", exact=True).fill("shop")
    page.get_by_label("URL", exact=True).fill(mariadb.database(SHOP).url)
    page.get_by_label("Writes").select_option("refuse")
    studio.click("Add", "Test")
    expect(page.get_by_text("Reached MariaDB")).to_be_visible()
    studio.click("Open")
    studio.run("DELETE FROM t")
    expect(studio.results).to_contain_text("read-only")
    page.get_by_label("Find a table or column").fill("TOTAL")
    expect(page.get_by_role("treeitem")).to_contain_text(["orders", "total"])
    page.get_by_role("tree").press("d")
    expect(page.locator(".edge")).to_have_text(["orders (t_id) refers to t"])

    studio.visit("Audit")
    page.get_by_label("Decision").select_option("deny")
    expect(page.locator("tbody tr")).to_have_text([re.compile("denied.*DELETE FROM t")])

    studio.visit("Knowledge")
    page.get_by_label("Knowledge, in TOML").fill("hide = 1")
    studio.click("Save")
    expect(page.get_by_role("alert")).to_contain_text("hide must be a list")
    page.get_by_label("Knowledge, in TOML").fill('hide = ["orders.total"]')
    studio.click("Save")
    expect(page.get_by_role("region", name="Hidden")).to_contain_text("orders.total")

    studio.visit("Settings")
    page.get_by_label("Model name").fill("another")
    studio.click("Save the model")
    expect(page.get_by_text("In use: another")).to_be_visible()
    studio.click("Remove shop", "Remove")
    expect(page.get_by_text("No connections")).to_be_visible()


def test_files_need_no_token_and_a_link_signs_in_once(querent):
    with querent.start("serve", "--port", 0, "--json") as server:
        try:
            ready = json.loads(server.stdout.readline())
            assert TOKEN not in ready["signInUrl"]
            code = {"code": ready["signInUrl"].split("#code=")[1]}
            with httpx.Client(base_url=ready["url"], trust_env=False) as stranger:
                index = stranger.get("/")
                assert index.text == stranger.get("/", headers={"Accept-Encoding": "identity"}).text
                policy = index.headers["Content-Security-Policy"]
                assert "default-src 'none'" in policy and "unsafe" not in policy
                assert stranger.get("/assets/missing.js").status_code == 401
                assert stranger.post("/api/sign-in", json={"code": "guess"}).status_code == 403
                token = stranger.post("/api/sign-in", json=code).json()["token"]
                assert token != TOKEN and stranger.post("/api/sign-in", json=code).status_code == 403
                assert stranger.get("/api/engines", headers={"Authorization": f"Bearer {token}"}).is_success
        finally:
            server.terminate()


def test_the_demo_opens_the_studio_on_its_draft(browser, querent, model, tmp_path):
    model.say(sql("SELECT COUNT(*) FROM suppliers"))
    assert "#code=" not in querent.run("demo", *model.options()).stderr
    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    opener.chmod(0o755)
    querent.env |= {"DISPLAY": ":unused", "PATH": f"{tmp_path}:{querent.env['PATH']}"}
    with querent.start("demo", "--studio", *model.options()) as demo:
        try:
            printed = next(line.strip() for line in demo.stderr if "#code=" in line)
            wait_for(opened.exists)
            for link in (opened.read_text().strip(), printed):
                assert TOKEN not in link
                studio = Studio(browser, link.split("#")[0])
                studio.page.goto(link)
                studio.click("Apply to editor", "Run")
                expect(studio.cells).to_have_text([re.compile(r"^\d+$")])
                assert "code" not in studio.page.url
                check_and_close(studio)
        finally:
            demo.terminate()


def test_tabs_stay_with_their_database_when_another_takes_its_name(browser, querent, make_database):
    first, second = make_database("sqlite", SHOP), make_database("duckdb", SHOP)
    port = free_port()
    studio = Studio(browser, f"http://127.0.0.1:{port}")
    with querent.serve("--db", first.url, port=port):
        studio.sign_in().write("DELETE FROM orders")
        expect(studio.editor).to_have_text("DELETE FROM orders")
    with querent.serve("--db", second.url, port=port):
        studio.page.reload()
        expect(studio.editor).not_to_contain_text("DELETE")
        studio.write("SELECT 2")
    with querent.serve("--db", first.url, port=port):
        studio.page.reload()
        expect(studio.editor).to_have_text("DELETE FROM orders")
        check_and_close(studio)
