"""The official conformance suite, for the scenarios that a server with only tools of its own can take."""

import http.client
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.files import SQLiteFile
from support.program import ROOT, TOKEN, Querent
from support.samples import NUMBERED
from support.servers import TOOLS

SUITE = [TOOLS / "node/bin/node", ROOT / "tests/conformance/node_modules/.bin/conformance", "server"]

SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": ["server-stateless", "tools-list", "caching", "http-header-validation", "dns-rebinding-protection"],
}

# These checks need prompts, resources, or test tools that ask the client for something, none of which we offer.
NOT_OFFERED = {
    "server-stateless": [
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
    ],
    "caching": [
        "sep-2549-prompts-list-caching-hints",
        "sep-2549-resources-list-caching-hints",
        "sep-2549-resources-templates-list-caching-hints",
    ],
}


class SignIn(BaseHTTPRequestHandler):
    """The suite cannot send a token. This adds one, and passes all else on as it is."""

    def do_POST(self):
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream.request(self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {TOKEN}"})
        reply = upstream.getresponse()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.read())
        upstream.close()

    do_GET = do_DELETE = do_POST


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conformance")
    querent = Querent(folder / "home")
    querent.env["QUERENT_EMBEDDING_MODEL"] = "off"
    database = SQLiteFile(folder / "shop.db", NUMBERED)
    with querent.serve("--db", database.url) as api, ThreadingHTTPServer(("127.0.0.1", 0), SignIn) as proxy:
        proxy.upstream = api.base_url.port
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}/mcp"
        proxy.shutdown()


@pytest.mark.parametrize(
    ("revision", "scenario"), [(revision, each) for revision, names in SCENARIOS.items() for each in names]
)
def test_scenario(url, tmp_path, revision, scenario):
    options = ["--url", url, "--spec-version", revision, "--scenario", scenario, "--output-dir", tmp_path]
    done = subprocess.run([*SUITE, *options], capture_output=True, text=True)
    checks = [check for file in tmp_path.rglob("checks.json") for check in json.loads(file.read_text())]
    faults = [check["id"] for check in checks if check["status"] in ("FAILURE", "WARNING")]
    assert faults == NOT_OFFERED.get(scenario, []), done.stdout
    assert "SUCCESS" in [check["status"] for check in checks], done.stdout + done.stderr
