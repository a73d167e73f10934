import json
import os
import subprocess
import uuid

import pexpect
import pytest

from support.program import BINARY
from support.servers import MYSQL_BIN, MySQL, Postgres

SECRET = "a@b#c/d"


def value(querent, *options, sql="SELECT CURRENT_USER", **more):
    return querent.json("run", *options, sql, **more)["results"][0]["rows"][0][-1]


def failure(querent, *options, status=4):
    return querent.json("run", *options, "SELECT 1", status=status)["error"]["message"]


@pytest.fixture
def account(mysql):
    user = f"u{uuid.uuid4().hex[:8]}"
    for host in ("127.0.0.1", "localhost"):
        mysql.sql(f"CREATE USER {user}@'{host}' IDENTIFIED BY '{SECRET}'")
    return user


def test_a_password_is_decoded_once_and_ends_at_the_last_at_sign(querent, mysql, account):
    for written in ("a%40b%23c%2Fd", SECRET):
        assert value(querent, "--db", f"mariadb://{account}:{written}@127.0.0.1:{mysql.port}/").startswith(account)


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("mysql://app:sw0rd%s@127.0.0.1/shop", 2, "%25"),
        ("mysql://app:sw0rd@127.0.0.1:1/shop", 4, "127.0.0.1:1"),
        ("mysql://app:sw0rd/shop", 2, "port"),
        ("mysql://app:sw0rd@[::1 ]/shop", 2, "host"),
        ("mysql://app:sw0rd?x=1@127.0.0.1:1/shop", 4, "127.0.0.1:1"),
        ("oracle://app:sw0rd@127.0.0.1/shop", 2, "mysql://"),
        ("mysql://app:sw0rd@127.0.0.1/shop?ssl-mod=required", 2, "ssl-mod"),
        ("postgres://app:sw0rd@127.0.0.1:1/shop", 4, "refused"),
    ],
)
def test_an_error_names_its_cause_and_no_password(querent, url, status, cause):
    message = failure(querent, "--db", url, status=status)
    assert cause in message
    assert "sw0rd" not in message + querent.run("audit").stdout


def test_a_host_means_tcp_and_a_socket_means_that_socket(querent, mysql, tmp_path):
    transport = "SELECT host FROM information_schema.processlist WHERE id = CONNECTION_ID()"
    assert ":" in value(querent, "-h", "localhost", "-P", mysql.port, "-uroot", sql=transport)
    assert value(querent, "-S", mysql.socket, "-u", "root", sql=transport) == "localhost"
    assert value(querent, "--db", f"mysql://root@/?socket={mysql.socket}", sql=transport) == "localhost"
    assert str(tmp_path / "gone.sock") in failure(querent, "-S", tmp_path / "gone.sock")


def test_a_password_comes_from_the_environment_a_command_an_option_or_a_prompt(querent, mysql, account):
    url = mysql.url(user=account)
    assert "denied" in failure(querent, "--db", url)
    for variable in ("QUERENT_DB_PASSWORD", "MYSQL_PWD"):
        assert value(querent, "--db", url, env={variable: SECRET}).startswith(account)
    assert value(querent, "--db", url, "--password-command", f"echo '{SECRET}'").startswith(account)
    assert value(querent, "--db", url, f"-p{SECRET}").startswith(account)
    with pexpect.spawn(str(BINARY), ["run", "--db", url, "-p", "SELECT CURRENT_USER"], env=querent.env) as terminal:
        terminal.expect("Password: ")
        terminal.sendline(SECRET)
        shown = terminal.read().decode()
    assert account in shown and SECRET not in shown


def test_a_saved_password_is_private_and_stays_with_its_host(querent, mysql, account):
    querent.run("connections", "add", "shop", mysql.url(user=account, password=SECRET))
    assert value(querent, "--db", "shop").startswith(account)
    assert "Connected" in querent.run("connections", "test", "shop").stdout
    assert SECRET not in json.dumps(querent.json("connections", "list"))
    holders = [file for file in querent.home.iterdir() if b"a@b#c" in file.read_bytes()]
    assert [file.stat().st_mode & 0o777 for file in holders] == [0o600]

    querent.run("connections", "add", "shop", mysql.url(user=account), status=2)
    querent.run("connections", "add", "shop", mysql.url(user=account).replace("127.0.0.1", "localhost"), "--replace")
    assert "using password: NO" in failure(querent, "--db", "shop")
    querent.run("connections", "remove", "shop")
    assert querent.json("connections", "list") == {"connections": []}
    assert b"a@b#c" not in holders[0].read_bytes()


@pytest.mark.parametrize("mode", ["disabled", "required"])
def test_the_first_login_of_a_caching_sha2_account(querent, mysql84, mode):
    mysql84.sql(f"CREATE USER first_{mode} IDENTIFIED WITH caching_sha2_password BY 'pw'")
    url = mysql84.url(user=f"first_{mode}", password="pw") + f"?ssl-mode={mode}"
    assert value(querent, "--db", url) == f"first_{mode}@%"


def test_the_server_cannot_read_our_files(querent, mysql, tmp_path):
    database = mysql.database("SET GLOBAL local_infile = 1; CREATE TABLE loot (line TEXT)")
    (tmp_path / "private").write_text("secret\n")
    querent.run(
        "run", "--db", database.url, "--yes", f"LOAD DATA LOCAL INFILE '{tmp_path}/private' INTO TABLE loot", status=1
    )
    assert database.sql("SELECT * FROM loot") == []


def test_option_files_and_login_paths(querent, mysql, account, tmp_path):
    querent.env["HOME"] = str(tmp_path)
    lines = ["[client]", "host = 127.0.0.1", f"port={mysql.port}", "user=root", "", "[Shop]", f"user={account} # mine"]
    (tmp_path / ".my.cnf").write_text("\ufeff" + "\r\n".join([*lines, f'password="{SECRET}"']))
    assert value(querent, "--db", "mysql://").startswith("root")
    assert value(querent, "--login-path", "shop").startswith(account)
    assert "[nowhere]" in failure(querent, "--login-path", "nowhere", status=2)

    (tmp_path / ".my.cnf").unlink()
    options = ["set", "--login-path=prod", "-h", "127.0.0.1", "-P", str(mysql.port), "-u", account, "-p"]
    with pexpect.spawn(str(MYSQL_BIN / "mysql_config_editor"), options, env=querent.env) as editor:
        editor.expect("password:")
        editor.sendline(SECRET)
        editor.read()
    assert value(querent, "--login-path", "prod").startswith(account)


def test_postgres_variables_and_service_file(querent, postgres, tmp_path):
    database = postgres.database()
    variables = {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port), "PGUSER": "postgres", "PGDATABASE": database.name}
    assert value(querent, "--db", "postgres://", sql="SELECT current_database()", env=variables) == database.name
    (tmp_path / "services").write_text(
        f"[shop]\nhost=127.0.0.1\nport={postgres.port}\nuser=postgres\ndbname={database.name}\n"
    )
    services = {"PGSERVICEFILE": str(tmp_path / "services")}
    assert (
        value(querent, "--db", "postgres://?service=shop", sql="SELECT current_database()", env=services)
        == database.name
    )


def make_certificate(folder, name):
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -addext subjectAltName=DNS:{name} -days 2"
    subprocess.run(
        [*command.split(), "-keyout", folder / "key", "-out", folder / "cert"], check=True, capture_output=True
    )
    shown = subprocess.check_output(
        ["openssl", "x509", "-in", folder / "cert", "-noout", "-fingerprint", "-sha1"], text=True
    )
    return shown.strip().split("=")[1]


@pytest.fixture(scope="module", params=["mysql", "mariadb"])
def secure(request):
    server = MySQL(request.param)
    server.fingerprint = make_certificate(server.folder, "localhost")
    server.options = [f"--ssl-cert={server.folder}/cert", f"--ssl-key={server.folder}/key"]
    with server:
        yield server


def cipher(querent, url):
    return value(querent, "--db", url, sql="SHOW STATUS LIKE 'Ssl_cipher'")


# This machine by an address that is not loopback's, so that the default for a remote server applies.
ELSEWHERE = "0.0.0.0"


def test_each_tls_mode_against_a_server_with_tls(querent, secure, tmp_path):
    by_address, by_name = secure.url(), secure.url().replace("127.0.0.1", "localhost")
    authority = f"ssl-ca={secure.folder}/cert"
    stranger = make_certificate(tmp_path, "localhost")
    assert cipher(querent, f"{by_address}?ssl-mode=DISABLED") == ""
    for options in (
        "ssl-mode=preferred",
        "ssl-mode=REQUIRED",
        f"ssl-mode=VERIFY_CA&{authority}",
        f"ssl-fingerprint={secure.fingerprint}",
    ):
        assert cipher(querent, f"{by_address}?{options}")
    assert cipher(querent, f"{by_name}?ssl-mode=verify-identity&{authority}")
    for refused in (
        f"{by_address}?ssl-mode=verify-identity&{authority}",
        f"{by_name}?ssl-mode=verify-identity",
        f"{by_name}?ssl-mode=verify-ca&ssl-ca={tmp_path}/cert",
        f"{by_name}?ssl-fingerprint={stranger}",
        by_address.replace("127.0.0.1", ELSEWHERE),
    ):
        message = failure(querent, "--db", refused)
        assert all(way in message for way in ("TLS", "ssl-ca", "ssl-fingerprint", "ssl-mode")), refused


def test_loopback_takes_tls_where_the_account_insists(querent, secure):
    secure.sql("CREATE USER strict@'127.0.0.1' IDENTIFIED BY 'pw' REQUIRE SSL")
    assert cipher(querent, secure.url(user="strict", password="pw"))


def test_each_tls_mode_against_a_server_without_tls(querent, mariadb, tmp_path):
    fingerprint = make_certificate(tmp_path, "localhost")
    for options in ("", "ssl-mode=disabled", "ssl-mode=preferred"):
        assert cipher(querent, f"{mariadb.url()}?{options}") == ""
    for options in (
        "ssl-mode=required",
        f"ssl-mode=verify-ca&ssl-ca={tmp_path}/cert",
        "ssl-mode=verify-identity",
        f"ssl-fingerprint={fingerprint}",
    ):
        message, statements = mariadb.logged(
            lambda options=options: failure(querent, "--db", f"{mariadb.url()}?{options}")
        )
        assert "TLS" in message and statements == []
    assert "ssl-mode" in failure(querent, "--db", mariadb.url().replace("127.0.0.1", ELSEWHERE))


def test_postgres_verifies_a_remote_server_by_default(querent, postgres):
    assert "ssl-mode" in failure(querent, "--db", postgres.url().replace("127.0.0.1", ELSEWHERE))
    server = Postgres("-c", "ssl=on", "-c", "ssl_cert_file=../cert", "-c", "ssl_key_file=../key")
    make_certificate(server.folder, "localhost")
    os.chown(server.folder / "key", server.folder.stat().st_uid, -1)
    with server:
        assert "certificate" in failure(querent, "--db", server.url().replace("127.0.0.1", ELSEWHERE))
        url = server.url().replace("127.0.0.1", "localhost") + f"?sslmode=verify-full&sslrootcert={server.folder}/cert"
        assert value(querent, "--db", url, sql="SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") is True
