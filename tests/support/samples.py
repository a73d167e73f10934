ENGINES = ["mysql84", "mariadb", "postgres", "sqlite", "duckdb"]

NUMBERED = "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); INSERT INTO t VALUES " + ", ".join(
    f"({n}, 'n{n}')" for n in range(1, 601)
)

# Each runs far longer than any test.
ENDLESS = "SELECT count(*) FROM t a, t b, t c, t d, t e WHERE a.id + b.id + c.id + d.id + e.id = 7"
