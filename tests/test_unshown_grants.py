"""MySQL applies the grants of the same user at a wider host, and leaves them out of SHOW GRANTS."""

import pytest

from support.scripted_model import ScriptedModel, report


@pytest.mark.parametrize(
    ("grant", "named"),
    [
        ("GRANT DELETE, DROP ON {other}.* TO {wider}", "{other}.u"),
        ("GRANT SELECT, DELETE ON {other}.* TO {wider}", "{other}.u"),
        ("GRANT UPDATE ON t TO {wider}", "update"),
        ("CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN 1; GRANT EXECUTE ON FUNCTION f TO {wider}", "{db}.f"),
        ("CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN 1", None),
        ("GRANT SELECT ON `{db}\\_%`.* TO {user}", None),
        ("GRANT SELECT (n) ON {other}.u TO {user}", None),
        ("CREATE ROLE r{db}; GRANT SELECT ON {other}.* TO r{db}; GRANT r{db} TO {user}", None),
    ],
)
def test_only_what_the_shown_grants_explain_is_accepted(querent, mysql, grant, named):
    database = mysql.database("CREATE TABLE t (n INT)")
    db = database.name
    names = {"db": db, "other": f"{db}_more", "user": f"u{db}@'127.0.0.1'", "wider": f"u{db}@'%'"}
    setup = "CREATE DATABASE {other}; CREATE TABLE {other}.u (n INT); CREATE USER {user}, {wider};"
    database.sql(f"{setup} GRANT SELECT ON {db}.* TO {{user}}; {grant}".format(**names))
    with ScriptedModel(report("nothing")) as model:
        options = ["--db", database.url, "--agent-url", mysql.url(db, f"u{db}"), *model.options()]
        done = querent.run("agent", *options, "look around", status=None)
    assert (done.returncode == 3, model.requests == []) == (bool(named), bool(named)), done.stderr
    assert (named or "").format(**names) in done.stderr
