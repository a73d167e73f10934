"""The official SDK's client against both transports, in the revisions with `initialize` and in the one without."""

import json
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from support.program import BINARY, TOKEN
from support.samples import ENDLESS, ENGINES, NUMBERED
from support.scripted_model import sql
from support.servers import wait_for

pytest_plugins = ["support.scripted_model"]

ALWAYS = ["find_tables", "describe_tables", "check_sql", "draft_sql", "operate"]
SHOP = f"""{NUMBERED};
CREATE TABLE customers (id INT PRIMARY KEY, city VARCHAR(20), tax_code VARCHAR(20));
INSERT INTO customers VALUES (1, 'Łódź', 'TX-SECRET');
CREATE TABLE payroll (salary INT)"""


class Session:
    """The SDK's client, called from synchronous tests."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connect(querent, *options, transport="stdio", mode="auto"):
    with ExitStack() as stack:
        server = StdioServerParameters(command=str(BINARY), args=["mcp", *options], env=querent.env)
        if transport == "http":
            api = stack.enter_context(querent.serve(*options))
            signed_in = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False)
            server = streamable_http_client(str(api.base_url.join("/mcp")), http_client=signed_in)
        portal = stack.enter_context(start_blocking_portal())
        yield Session(portal, stack.enter_context(portal.wrap_async_context_manager(Client(server, mode=mode))))


def with_profile(database):
    """The options for a connection on which a model's query may run."""
    if database.url.startswith(("sqlite", "duckdb")):
        return ["--db", database.url]
    user = f"reader_{database.name}"
    if database.type == "postgres":
        database.sql(f"CREATE ROLE {user} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {user}")
    else:
        database.sql(f"CREATE USER {user}@'127.0.0.1'; GRANT SELECT ON {database.name}.* TO {user}@'127.0.0.1'")
    return ["--db", database.url, "--agent-url", database.server.url(database.name, user)]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_each_tool(querent, mysql84, model, transport, mode, revision):
    model.say(sql("SELECT city FROM customers"))
    options = [*with_profile(mysql84.database(SHOP)), *model.options()]
    with connect(querent, *options, transport=transport, mode=mode) as mcp:
        assert mcp.client.protocol_version == revision
        tools = mcp.tools()
        assert list(tools) == [*ALWAYS, "run_read_query"]
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert [name for name, tool in tools.items() if tool.annotations.open_world_hint] == ["draft_sql"]

        found = mcp.call("find_tables", question="Which city has most customers?", limit=1)
        assert [table["name"] for table in found["tables"]] == ["customers"]
        described = mcp.call("describe_tables", tables=["customers", "nope"])
        assert "tax_code" in described["tables"][0]["ddl"] and described["unknown"] == ["nope"]
        [finding] = mcp.call("check_sql", sql="SELECT cty FROM customers")["findings"]
        assert (finding["kind"], finding["suggestions"]) == ("unknown-column", ["city"])
        draft = mcp.call("draft_sql", question="The cities")
        assert (draft["statement"], draft["readOnly"], draft["findings"]) == ("SELECT city FROM customers", True, [])
        assert "customers" in json.dumps(mcp.call("operate", reading="tableStats")["rows"])
        rows = mcp.call("run_read_query", sql="SELECT city, 1.50, 9007199254740993, NULL, x'00ff', id FROM customers")
        assert rows["rows"] == [["Łódź", "1.50", "9007199254740993", None, "0x00FF", 1]]

        assert "sql" in mcp.error("check_sql", query="SELECT 1")
        assert "reading" in mcp.error("operate", reading="everything")
        with pytest.raises(MCPError, match="no tool"):
            mcp.call("execute_sql", sql="SELECT 1")
    [read] = querent.json("audit", "--descriptor", "db.query")["events"]
    assert read["descriptor"] == "db.query.read" and read["actor"].startswith("mcp:")


@pytest.mark.parametrize("engine", ENGINES)
def test_queries_only_read_and_keep_to_the_budget(querent, make_database, engine):
    querent.configure("[auto]\nstatement_rows = 3\nstatement_bytes = 50\nstatement_seconds = 1")
    database = make_database(engine, NUMBERED)
    with connect(querent, *with_profile(database)) as mcp:
        cut = mcp.call("run_read_query", sql="SELECT id FROM t ORDER BY id LIMIT 500")
        assert (cut["rows"], cut["truncated"]) == ([[1], [2], [3]], True)
        wide = mcp.call("run_read_query", sql=f"SELECT '{'x' * 30}' FROM t")
        assert (len(wide["rows"]), wide["truncated"]) == (1, True)
        assert mcp.error("run_read_query", sql=ENDLESS).startswith("timeout")
        for write in ["DELETE FROM t", "SELECT 1; DELETE FROM t"]:
            assert mcp.error("run_read_query", sql=write).startswith("refused")
        assert "nme" in mcp.error("run_read_query", sql="SELECT nme FROM t")
        assert mcp.call("run_read_query", sql="SELECT count(*) FROM t")["rows"] == [[600]]


@pytest.mark.parametrize("options", [lambda url: [], lambda url: ["--agent-url", url]], ids=["plain", "privileged"])
def test_without_a_profile_no_query_is_offered_or_run(querent, mysql, options):
    database = mysql.database(NUMBERED)
    with connect(querent, "--db", database.url, *options(database.url)) as mcp:
        assert list(mcp.tools()) == ALWAYS
        error, statements = mysql.logged(lambda: mcp.error("run_read_query", sql="SELECT 4711"))
        assert error.startswith("engine-unsupported") and not any("4711" in each for each in statements)


def test_what_is_hidden_is_in_no_result(querent, mariadb, model):
    querent.configure("")
    (querent.home / "knowledge.toml").write_text('hide = ["payroll", "customers.tax_code"]')
    model.say(sql("SELECT tax_cod FROM customers"))
    with connect(querent, *with_profile(mariadb.database(SHOP)), *model.options()) as mcp:
        said = [
            mcp.call("find_tables", question="pay and taxes"),
            mcp.call("describe_tables", tables=["customers", "payroll"]),
            mcp.call("check_sql", sql="SELECT tax_cod FROM customers"),
            mcp.call("check_sql", sql="SELECT 1 FROM payrol"),
            mcp.call("draft_sql", question="taxes"),
            *(mcp.call("operate", reading=each) for each in ["tableStats", "indexStats", "storage"]),
            mcp.error("run_read_query", sql="SELECT * FROM customers"),
            mcp.error("run_read_query", sql="SELECT table_name FROM information_schema.tables"),
            mcp.call("run_read_query", sql="SELECT city FROM customers"),
            model.sent(),
        ]
    assert "city" in str(said)
    assert [word for word in ["payroll", "salary", "tax_code", "TX-SECRET"] if word in str(said)] == []


def test_a_slip_under_hiding_invites_a_repair_and_reads_the_same_as_a_hidden_name(querent, make_database):
    querent.configure("")
    (querent.home / "knowledge.toml").write_text('hide = ["payroll", "customers.tax_code"]')
    with connect(querent, "--db", make_database("sqlite", SHOP).url) as mcp:

        def answer(text, name):
            return mcp.error("run_read_query", sql=text.format(name)).replace(name, "NAME")

        assert answer("SELECT {} FROM customers", "citty").startswith("rejected")
        assert "perhaps city" in answer("SELECT {} FROM customers", "citty")
        for text, hidden, absent in [
            ("SELECT {} FROM customers", "tax_code", "tax_codx"),
            ("SELECT 1 FROM customers c WHERE c.{} = 1", "tax_code", "tax_codx"),
            ("SELECT 1 FROM {}", "payroll", "payrolx"),
            ("SELECT salary FROM {}", "payroll", "payrolx"),
            ("DELETE FROM {}", "payroll", "payrolx"),
        ]:
            assert answer(text, hidden) == answer(text, absent)
        assert mcp.error("run_read_query", sql="SELECT * FROM customers").startswith("refused")


def test_saved_connections_are_chosen_by_name(querent, make_database, mariadb):
    with connect(querent) as mcp:
        assert "no connection" in mcp.error("check_sql", sql="SELECT 1")
    querent.run("connections", "add", "file", make_database("sqlite", NUMBERED).url)
    querent.run("connections", "add", "server", mariadb.database().url)
    with connect(querent) as mcp:
        tools = mcp.tools()
        assert tools["check_sql"].input_schema["properties"]["connection"]["enum"] == ["file", "server"]
        assert tools["run_read_query"].input_schema["properties"]["connection"]["enum"] == ["file"]
        assert "connection" in tools["check_sql"].input_schema["required"]
        assert mcp.call("run_read_query", sql="SELECT count(*) FROM t", connection="file")["rows"] == [[600]]
        assert mcp.error("run_read_query", sql="SELECT 1", connection="server").startswith("engine-unsupported")
        assert "one of: file, server" in mcp.error("check_sql", sql="SELECT 1", connection=mariadb.url())


def request(id, method, **params):
    return json.dumps({"jsonrpc": "2.0", **({} if id is None else {"id": id}), "method": method, "params": params})


def test_stdio_answers_bad_lines_and_all_that_came_before_the_end(querent, make_database):
    lines = [
        "\ufeff" + request(1, "initialize", protocolVersion="2024-11-05"),
        "",
        "{not json",
        "[]",
        request(None, "notifications/initialized"),
        request(2, "resources/list"),
        request("3", "tools/call", name="run_read_query", arguments={"sql": "SELECT 1"}),
    ]
    printed = querent.run("mcp", "--db", make_database("sqlite", NUMBERED).url, input="\r\n".join(lines)).stdout
    replies = list(map(json.loads, printed.splitlines()))
    by_id = {reply["id"]: reply for reply in replies}
    assert sorted(reply["error"]["code"] for reply in replies if "error" in reply) == [-32700, -32601, -32600]
    assert len(replies) == 5 and by_id[1]["result"]["protocolVersion"] == "2024-11-05"
    assert by_id["3"]["result"]["structuredContent"]["rows"] == [[1]]


def test_a_cancel_reaches_the_server_and_the_request_gets_no_reply(querent, mysql84):
    querent.configure("[auto]\nstatement_seconds = 80")
    with querent.start("mcp", *with_profile(mysql84.database(NUMBERED))) as server:

        def send(line):
            print(line, file=server.stdin, flush=True)

        send(request(1, "tools/call", name="run_read_query", arguments={"sql": ENDLESS}))
        wait_for(lambda: mysql84.running(ENDLESS))
        send(request(2, "ping"))
        assert json.loads(server.stdout.readline())["id"] == 2
        send(request(None, "notifications/cancelled", requestId=1))
        wait_for(lambda: not mysql84.running(ENDLESS))
        assert server.communicate() == ("", "") and server.returncode == 0


def test_http_needs_the_token_and_its_own_origin(querent):
    with querent.serve() as api:

        def status(**headers):
            return api.post("/mcp", content=request(1, "ping"), headers=headers).status_code

        assert [status(), status(Authorization="Bearer no"), status(Origin="http://other.example")] == [200, 401, 403]
        assert api.get("/mcp").status_code == 405
