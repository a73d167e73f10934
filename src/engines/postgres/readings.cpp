#include "engines/postgres/postgres.h"
#include "engines/reading_builder.h"

namespace querent::engines::postgres {
namespace {

Result<> note_if_unprivileged(Driver& driver, ReadingBuilder& reading) {
  return each_row(driver, "SELECT pg_has_role('pg_read_all_stats', 'USAGE')", [&](Row row) {
    if (!row.flag(0)) reading.unmeasured({"otherAccounts"}, "the role is not a member of pg_read_all_stats");
  });
}

Result<> sessions(Driver& driver, ReadingBuilder& reading) {
  TRY(note_if_unprivileged(driver, reading));
  return reading.rows(R"(
    SELECT pid AS id, usename AS user, host(client_addr) AS host, datname AS database, state AS command,
           extract(epoch FROM now() - state_change)::bigint AS seconds, wait_event_type || ': ' || wait_event AS state,
           query AS statement, extract(epoch FROM now() - xact_start)::bigint AS "transactionSeconds",
           CASE WHEN wait_event_type = 'Lock' THEN extract(epoch FROM now() - state_change)::bigint END
             AS "lockWaitSeconds",
           CASE WHEN wait_event_type = 'Lock' THEN array_to_string(pg_blocking_pids(pid), ',') END AS "blockedBy"
    FROM pg_catalog.pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
    ORDER BY state = 'idle', xact_start)");
}

Result<> slow_queries(Driver& driver, ReadingBuilder& reading) {
  std::string schema;
  TRY(each_row(driver,
               "SELECT extnamespace::regnamespace FROM pg_catalog.pg_extension WHERE extname = 'pg_stat_statements'",
               [&](Row row) { schema = row[0]; }));
  if (schema.empty()) {
    reading.unmeasured({""}, "the extension pg_stat_statements is not installed in this database");
    return {};
  }
  TRY(note_if_unprivileged(driver, reading));
  return reading.rows(fmt::format(R"(
    SELECT query AS statement, calls, round(total_exec_time::numeric / 1000, 6) AS "totalSeconds",
           round(mean_exec_time::numeric / 1000, 6) AS "meanSeconds",
           round(max_exec_time::numeric / 1000, 6) AS "maxSeconds", rows AS "rowsSent"
    FROM {}.pg_stat_statements WHERE queryid IS NOT NULL
      AND dbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
    ORDER BY total_exec_time DESC LIMIT 50)",
                                  schema));
}

Result<> table_stats(Driver& /*driver*/, ReadingBuilder& reading) {
  TRY(reading.rows(R"(
    SELECT schemaname AS schema, s.relname AS table,
           CASE WHEN c.reltuples >= 0 THEN c.reltuples::bigint END AS "rowsEstimate", n_dead_tup AS "deadRowsEstimate",
           seq_scan AS "fullScans", seq_tup_read AS "rowsExamined", idx_scan AS "indexScans",
           EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = relid AND indisprimary) AS "hasPrimaryKey",
           greatest(last_vacuum, last_autovacuum) AS "lastVacuum"
    FROM pg_catalog.pg_stat_user_tables s JOIN pg_catalog.pg_class c ON c.oid = relid ORDER BY c.relpages DESC, 1, 2)"));
  TRY(reading.join(R"(SELECT schemaname AS schema, relname AS table, pg_table_size(relid), pg_indexes_size(relid)
                      FROM pg_catalog.pg_stat_user_tables)",
                   {"dataBytes", "indexBytes"}));
  TRY(reading.join(R"(
    SELECT n.nspname AS schema, t.relname AS table, s.last_value::numeric + s.increment_by,
           least(s.max_value, CASE a.attlen WHEN 2 THEN 32767 WHEN 4 THEN 2147483647 END)
    FROM pg_catalog.pg_sequences s
    JOIN pg_catalog.pg_namespace n ON n.nspname = s.schemaname
    JOIN pg_catalog.pg_class q ON (q.relnamespace, q.relname) = (n.oid, s.sequencename)
    JOIN pg_catalog.pg_depend d ON (d.classid, d.objid, d.refclassid) = (q.tableoid, q.oid, q.tableoid)
    JOIN pg_catalog.pg_class t ON t.oid = d.refobjid
    JOIN pg_catalog.pg_attribute a ON (a.attrelid, a.attnum) = (t.oid, d.refobjsubid) WHERE s.increment_by > 0)",
                   {"autoIncrementNext", "autoIncrementMax"}));
  return {};
}

Result<> index_stats(Driver& /*driver*/, ReadingBuilder& reading) {
  TRY(reading.rows(R"(
    SELECT schemaname AS schema, s.relname AS table, indexrelname AS index,
           concat((SELECT string_agg(concat(pg_get_indexdef(x.indexrelid, k, true),
                     (SELECT ' COLLATE ' || quote_ident(collname) FROM pg_catalog.pg_collation
                      WHERE oid = x.indcollation[k - 1] AND collname <> 'default'),
                     (SELECT ' ' || opcname FROM pg_catalog.pg_opclass WHERE oid = x.indclass[k - 1] AND NOT opcdefault),
                     (ARRAY['', ' DESC NULLS LAST', ' NULLS FIRST', ' DESC'])[(x.indoption[k - 1] & 3) + 1]), ', ' ORDER BY k)
                   FROM generate_series(1, x.indnkeyatts) k),
                  (SELECT ' INCLUDE (' || string_agg(pg_get_indexdef(x.indexrelid, k, true), ', ' ORDER BY k) || ')'
                   FROM generate_series(x.indnkeyatts + 1, x.indnatts) k)) AS columns,
           x.indisunique AS unique, x.indisprimary AS primary,
           concat_ws(', ', am.amname, CASE WHEN x.indpred IS NOT NULL THEN 'partial' END,
                     CASE WHEN NOT x.indisvalid THEN 'invalid' END, CASE WHEN x.indisexclusion THEN 'exclusion' END) AS method,
           pg_relation_size(x.indexrelid) AS bytes
    FROM pg_catalog.pg_stat_user_indexes s JOIN pg_catalog.pg_index x USING (indexrelid)
    JOIN pg_catalog.pg_class i ON i.oid = x.indexrelid JOIN pg_catalog.pg_am am ON am.oid = i.relam ORDER BY 1, 2, 3)"));
  // Counters outlive a clean restart, so without a reset the uptime is the least that they cover.
  TRY(reading.join(R"(
    SELECT schemaname AS schema, relname AS table, indexrelname AS index, idx_scan,
           extract(epoch FROM now() - coalesce(stats_reset, pg_postmaster_start_time()))::bigint
    FROM pg_catalog.pg_stat_user_indexes JOIN pg_catalog.pg_stat_database ON datname = current_database()
    WHERE current_setting('track_counts')::boolean)",
                   {"reads", "counterSeconds"}));
  return {};
}

Result<> storage(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"freeBytes"}, "PostgreSQL keeps no count of free space");
  return reading.rows(R"(
    SELECT schemaname AS schema, count(*) AS tables, sum(pg_table_size(relid)) AS "dataBytes",
           sum(pg_indexes_size(relid)) AS "indexBytes" FROM pg_catalog.pg_stat_user_tables GROUP BY 1 ORDER BY 3 DESC)");
}

Result<> health(Driver& /*driver*/, ReadingBuilder& reading) {
  TRY(reading.rows(R"(
    SELECT extract(epoch FROM now() - pg_postmaster_start_time())::bigint AS "uptimeSeconds",
           round(blks_hit::numeric / nullif(blks_hit + blks_read, 0), 4) AS "cacheHitRatio",
           pg_size_bytes(current_setting('shared_buffers')) AS "bufferPoolBytes",
           (SELECT sum(numbackends) FROM pg_catalog.pg_stat_database) AS connections,
           current_setting('max_connections')::int AS "maxConnections", deadlocks
    FROM pg_catalog.pg_stat_database WHERE datname = current_database())"));
  reading.explain_nulls("the server has no count to give this");
  reading.unmeasured({"queriesPerSecond", "bufferPoolUsage"}, "PostgreSQL keeps no such count");
  TRY(reading.join(R"(
    SELECT CASE WHEN NOT pg_is_in_recovery() THEN NULL
                WHEN pg_last_wal_receive_lsn() = pg_last_wal_replay_lsn()
                  AND EXISTS (SELECT FROM pg_catalog.pg_stat_wal_receiver) THEN 0
                ELSE extract(epoch FROM now() - pg_last_xact_replay_timestamp())::bigint END)",
                   {"replicationLagSeconds"}));
  reading.explain_nulls("this server is not a replica");
  return {};
}

}  // namespace

Result<Reading> take_reading(Driver& driver, ReadingKind kind) {
  // Sizes lock each table, and the reading matters most when one is locked.
  TRY(run(driver, "SET lock_timeout = 1000"));
  return ReadingBuilder::take(driver, kind, {sessions, slow_queries, table_stats, index_stats, storage, health});
}

}  // namespace querent::engines::postgres
