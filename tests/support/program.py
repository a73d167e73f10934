"""Runs the built program as a user would, with a home of its own."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.servers import free_port, wait_for

ROOT = Path(__file__).parents[2]
BINARY = (ROOT / os.environ.get("QUERENT_BIN", "build/release/querent")).resolve()
SANITIZED = BINARY.parent.name in ("asan", "tsan")
TOKEN = "token-of-the-tests"


class Querent:
    def __init__(self, home):
        self.home = home
        self.env = {**os.environ, "QUERENT_HOME": str(home), "QUERENT_TOKEN": TOKEN}
        self.env.setdefault("TSAN_OPTIONS", f"suppressions={ROOT}/tests/fixtures/tsan.supp")

    def configure(self, toml):
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(toml)

    def run(self, *arguments, status=0, input="", env=None):
        """Asserts the exit status, unless `status` is None."""
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
            start_new_session=True,
        )
        assert status in (None, done.returncode), (
            f"exit {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        )
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([BINARY, *map(str, arguments)], env=self.env, text=True, **{**pipes, **options})

    @contextmanager
    def serve(self, *arguments, port=None):
        """An HTTP client, signed in to a server that lives as long as the block. Its `process` is the server."""
        port = port or free_port()
        headers = {"Authorization": f"Bearer {TOKEN}"}
        with (
            self.start("serve", "--port", port, *arguments, stdout=None, stderr=None) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False) as client,
        ):

            def answers():
                assert process.poll() is None, "the server ended"
                try:
                    return client.get("/healthz").is_success
                except httpx.TransportError:
                    return False

            try:
                wait_for(answers)
                client.process = process
                yield client
            finally:
                process.terminate()


def megabytes(pid, field="VmRSS"):
    """Resident memory now, or at its peak with the field VmHWM."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024 / 1e6
