import os
import re
import subprocess

import pexpect
import pytest

from support.program import BINARY


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BINARY.parent, "--prefix", folder], check=True, capture_output=True)
    return folder


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_duckdb_is_loaded_from_the_prefix_even_through_a_link(prefix, querent, make_database, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin/querent")
    url = make_database("duckdb", "CREATE TABLE t (n INT)").url
    printed = output(tmp_path / "link", "run", "--db", url, "--json", "SELECT 6 * 7", env=querent.env)
    assert "[[42]]" in printed
    library = prefix / "lib/querent/libduckdb.so"
    library.rename(tmp_path / "away")
    without = subprocess.run([tmp_path / "link", "run", "--db", url, "SELECT 1"], env=querent.env, capture_output=True)
    (tmp_path / "away").rename(library)
    assert str(library) in without.stderr.decode()


def test_the_manual_page_has_every_command_and_option(prefix, querent):
    page = output("man", "--warnings", "-l", prefix / "share/man/man1/querent.1.gz", env={**os.environ, "LC_ALL": "C"})
    commands = re.findall(r"^  ([a-z]+)  ", querent.run("--help").stdout, re.MULTILINE)
    assert {"ask", "serve", "connections"} <= set(commands)
    for command in commands:
        assert f"querent {command}" in page
        options = set(re.findall(r"(?:^  |,)(--[a-z-]+)", querent.run(command, "--help").stdout, re.MULTILINE))
        assert [option for option in options - {"--help"} if option not in page] == []


SHELLS = {
    "bash": ("bash --norc", "source {}/share/bash-completion/completions/querent"),
    "zsh": ("zsh -f", "fpath=({}/share/zsh/vendor-completions $fpath); autoload compinit; compinit -uD"),
    "fish": ("fish --no-config", "source {}/share/fish/vendor_completions.d/querent.fish"),
}


@pytest.mark.parametrize("name", SHELLS)
def test_completion(prefix, tmp_path, name):
    command, load = SHELLS[name]
    (tmp_path / "querent").write_text('#!/bin/sh\necho "<$*>"\n')
    (tmp_path / "querent").chmod(0o755)
    (tmp_path / "report.sql").touch()
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "vt100"}
    with pexpect.spawn(command, env=environment, cwd=tmp_path, encoding="utf-8") as shell:
        shell.sendline(load.format(prefix) + "; querent loaded")
        shell.expect_exact("<loaded>")
        for typed, completed in [
            ("conn\tad\t--agent\t", "connections add --agent-url"),
            ("run --unl\t-f rep\t", "run --unlimited -f report.sql"),
        ]:
            shell.sendline(f"querent {typed}")
            shell.expect_exact(f"<{completed}>")


def test_the_unit_starts_the_installed_program(prefix):
    assert f'ExecStart="{prefix}/bin/querent" serve' in (prefix / "lib/systemd/system/querent.service").read_text()
