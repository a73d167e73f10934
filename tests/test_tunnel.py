import json
import os
import socket
import subprocess

import pytest

from support.samples import ENDLESS, NUMBERED
from support.servers import free_port, wait_for
from support.terminal import CTRL_C, Terminal


@pytest.fixture
def jump_host(querent, tmp_path):
    """A real sshd, and an `ssh` on PATH that is configured for it under the name `jump`."""
    port = free_port()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    (tmp_path / "config").write_text(
        f"Host jump\nHostName 127.0.0.1\nPort {port}\nIdentityFile {tmp_path}/user\nBatchMode yes\n"
        f"StrictHostKeyChecking accept-new\nUserKnownHostsFile {tmp_path}/known\n"
    )
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec /usr/bin/ssh -F {tmp_path}/config "$@"\n')
    (tmp_path / "ssh").chmod(0o755)
    querent.env["PATH"] = f"{tmp_path}:{querent.env['PATH']}"
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    settings = [
        f"ListenAddress=127.0.0.1:{port}",
        f"AuthorizedKeysFile={tmp_path}/user.pub",
        "StrictModes=no",
        "PidFile=none",
    ]
    with subprocess.Popen(
        ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-h", tmp_path / "host", *(f"-o{each}" for each in settings)]
    ) as sshd:

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_for(listens)
        yield "jump"
        sshd.terminate()


def test_a_tunnel_through_ssh(querent, jump_host, mariadb, postgres):
    def user(*options):
        return querent.json("run", *options, "SELECT current_user")["results"][0]["rows"][0][0]

    assert user("--db", mariadb.url(), "--ssh", jump_host).startswith("root")
    assert user("--db", f"{postgres.url()}?ssh={jump_host}") == "postgres"
    refused = querent.run("run", "--db", f"{mariadb.url()}?ssh=no-such-user@{jump_host}", "SELECT 1", status=4)
    assert "Permission denied" in refused.stderr


def test_the_tunnel_outlives_ctrl_c_and_carries_the_cancel(querent, jump_host, mariadb):
    database = mariadb.database(NUMBERED)
    with Terminal(querent, "--db", database.url, "--ssh", jump_host) as shell:
        shell.enter("SET @kept = 40 + 2;")
        shell.send(ENDLESS + ";\r")
        wait_for(lambda: mariadb.running(ENDLESS))
        assert "was cancelled\n" in shell.enter(CTRL_C, end="")
        assert not mariadb.running(ENDLESS)
        assert "42" in shell.enter("SELECT @kept;")


def test_an_agent_account_on_another_server_gets_its_own_tunnel(querent, jump_host, mariadb, mysql84):
    own, _ = (server.database("CREATE TABLE t (n INT)", "mirrored") for server in (mariadb, mysql84))
    mysql84.sql("CREATE USER mirror@'127.0.0.1'; GRANT SELECT ON mirrored.* TO mirror@'127.0.0.1'")
    agent = mysql84.url("mirrored", "mirror")
    call = {"name": "run_read_query", "arguments": {"sql": "SELECT version()"}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    options = ["--db", f"{own.url}?ssh={jump_host}", "--agent-url", f"{agent}?ssh={jump_host}"]
    assert '[["8.4.' in querent.run("mcp", *options, input=line).stdout
