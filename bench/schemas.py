"""A fresh read of a large schema, beside each engine's own client asking for the same facts in bulk."""

from collections.abc import Iterator

from harness import Figure, Lab, medians

MYSQL = """
SELECT table_name, table_type, table_comment, table_rows, data_length + index_length
FROM information_schema.tables WHERE table_schema = DATABASE();
SELECT table_name, ordinal_position, column_name, column_type, is_nullable, column_default, extra, column_comment
FROM information_schema.columns WHERE table_schema = DATABASE();
SELECT table_name, constraint_name, ordinal_position, column_name, referenced_table_schema, referenced_table_name,
    referenced_column_name
FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL;
SELECT table_name, index_name, seq_in_index, column_name, non_unique, index_type
FROM information_schema.statistics WHERE table_schema = DATABASE()"""

POSTGRES = """
SELECT relname, relkind, obj_description(oid, 'pg_class'), reltuples, relpages
FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v');
SELECT relname, attnum, attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid), description
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
LEFT JOIN pg_description ON (objoid, objsubid) = (attrelid, attnum)
WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v');
SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f';
SELECT tablename, indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'"""

SQLITE = """
SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view');
SELECT t.name, c.* FROM sqlite_master t, pragma_table_xinfo(t.name) c WHERE t.type = 'table';
SELECT t.name, k.* FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table';
SELECT t.name, i.*, c.* FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
WHERE t.type = 'table'"""

DUCKDB = """
SELECT table_name, comment, estimated_size FROM duckdb_tables();
SELECT table_name, column_index, column_name, data_type, is_nullable, column_default, comment
FROM duckdb_columns() WHERE NOT internal;
SELECT table_name, constraint_name, constraint_type, constraint_column_names, referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL';
SELECT table_name, index_name, expressions, is_unique FROM duckdb_indexes()"""

QUERIES = {"mysql": MYSQL, "postgres": POSTGRES, "sqlite": SQLITE, "duckdb": DUCKDB}


def measure(lab: Lab) -> Iterator[Figure]:
    for engine, sql in QUERIES.items():
        for count in (1000 * lab.scale, 5000 * lab.scale):
            database = lab.tables(engine, count)
            peer, client = lab.client(database, sql)
            ours, theirs = medians(7, lab.ours("schema", "--db", database.url, "--json"), client)
            yield Figure(f"Fresh schema, {count:,} tables, {engine}, CLI", ours, peer, theirs, 1.25)
            if engine != "mysql":
                continue
            with lab.querent.serve("--db", database.url) as api:
                fetch = lab.curl(api, "/api/db/schema?connectionId=default")
                ours, theirs = medians(7, fetch, client)
            yield Figure(f"Fresh schema, {count:,} tables, {engine}, HTTP", ours, peer, theirs, 1.25)
