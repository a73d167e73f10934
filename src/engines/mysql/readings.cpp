#include <cmath>
#include <map>

#include "base/text.h"
#include "engines/mysql/mysql.h"
#include "engines/reading_builder.h"

namespace querent::engines::mysql {
namespace {

using Figures = std::map<std::string, std::string>;

constexpr int kLacksPrivilege = 1227;

/// Runs `sql`, and gives the engine's complaint if it has one.
Result<std::optional<Error>> complaint_of(Driver& driver, std::string_view sql, const std::function<void(Row)>& visit) {
  const Result<> outcome = each_row(driver, sql, visit);
  if (outcome) return std::nullopt;
  if (outcome.error().code != Errc::rejected) return fail(outcome.error());
  return outcome.error();
}

/// Why performance_schema is not counting something, or nothing if it is. Its tables answer either way.
Result<std::string> why_not_counted(Driver& driver, std::string_view setup_table, std::string_view name) {
  if (driver.server().flavor == Flavor::tidb) return "TiDB's performance_schema is empty";
  std::string cause;
  const auto complaint = TRY(complaint_of(driver, "SELECT @@performance_schema", [&](Row row) {
    if (!row.flag(0)) cause = "performance_schema is off";
  }));
  if (complaint || !cause.empty()) return complaint ? complaint->message : cause;
  // An account may read the counters and not their setup; the counters' own query then decides.
  TRY(complaint_of(driver,
                   fmt::format("SELECT name FROM performance_schema.{} WHERE name = '{}' AND enabled = 'NO' UNION"
                               " SELECT name FROM performance_schema.setup_consumers"
                               " WHERE name = 'global_instrumentation' AND enabled = 'NO'",
                               setup_table, name),
                   [&](Row row) { cause = fmt::format("{} is disabled in performance_schema", row[0]); }));
  return cause;
}

Result<Figures> shown(Driver& driver, std::string_view sql) {
  Figures figures;
  TRY(complaint_of(driver, sql, [&](Row row) { figures[lower(row[0])] = row[1]; }));
  return figures;
}

std::string in_scope(const Driver& driver, std::string_view column) {
  return driver.current_database().empty()
             ? fmt::format("{} NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')", column)
             : fmt::format("{} = DATABASE()", column);
}

Result<> sessions(Driver& driver, ReadingBuilder& reading) {
  TRY(
      reading.rows("SELECT id AS id, user AS user, host AS host, db AS `database`, command AS command, time AS seconds,"
                   " state AS state, info AS statement FROM information_schema.processlist"
                   " WHERE id <> CONNECTION_ID() AND command <> 'Daemon' ORDER BY command = 'Sleep', time DESC"));
  // Without PROCESS the list is silently cut to the account's own sessions; this table says so aloud.
  const auto complaint = TRY(complaint_of(driver, "SELECT 1 FROM information_schema.innodb_trx LIMIT 1", [](Row) {}));
  if (complaint && complaint->engine_code == kLacksPrivilege) {
    reading.unmeasured({"otherAccounts", "transactionSeconds", "lockWaitSeconds", "blockedBy"},
                       "the account lacks the PROCESS privilege");
    return {};
  }
  // InnoDB gives these times in the machine's zone, whatever the server's is.
  TRY(
      reading.join("SELECT trx_mysql_thread_id AS id, TIMESTAMPDIFF(SECOND, trx_started, clock.moment),"
                   " TIMESTAMPDIFF(SECOND, trx_wait_started, clock.moment) FROM information_schema.innodb_trx,"
                   " (SELECT CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', 'SYSTEM') AS moment) clock",
                   {"transactionSeconds", "lockWaitSeconds"}));
  const bool has_data_locks = driver.server().flavor != Flavor::mariadb && driver.server().version >= 80000;
  if (has_data_locks) {
    const std::string cause = TRY(why_not_counted(driver, "setup_consumers", "global_instrumentation"));
    if (!cause.empty()) {
      reading.unmeasured({"blockedBy"}, cause);
      return {};
    }
  }
  TRY(reading.join(
      fmt::format(
          "SELECT waiter.trx_mysql_thread_id AS id, GROUP_CONCAT(DISTINCT holder.trx_mysql_thread_id) FROM {0} w"
          " JOIN information_schema.innodb_trx waiter ON waiter.trx_id = w.requesting_{1}_id"
          " JOIN information_schema.innodb_trx holder ON holder.trx_id = w.blocking_{1}_id GROUP BY 1",
          has_data_locks ? "performance_schema.data_lock_waits" : "information_schema.innodb_lock_waits",
          has_data_locks ? "engine_transaction" : "trx"),
      {"blockedBy"}));
  return {};
}

Result<> slow_queries(Driver& driver, ReadingBuilder& reading) {
  const std::string cause = TRY(why_not_counted(driver, "setup_consumers", "statements_digest"));
  if (!cause.empty()) {
    reading.unmeasured({""}, cause);
    return {};
  }
  return reading.rows(fmt::format(
      "SELECT schema_name AS `schema`, digest_text AS statement, count_star AS calls,"
      " ROUND(sum_timer_wait / 1e12, 6) AS totalSeconds, ROUND(avg_timer_wait / 1e12, 6) AS meanSeconds,"
      " ROUND(max_timer_wait / 1e12, 6) AS maxSeconds, sum_rows_examined AS rowsExamined, sum_rows_sent AS rowsSent,"
      " sum_no_index_used AS fullScans, last_seen AS lastSeen"
      " FROM performance_schema.events_statements_summary_by_digest WHERE digest_text IS NOT NULL AND {}"
      " AND digest_text NOT LIKE '%`information_schema`%' AND digest_text NOT LIKE '%`performance_schema`%'"
      " ORDER BY sum_timer_wait DESC LIMIT 50",
      driver.current_database().empty() ? "TRUE" : "schema_name = DATABASE()"));
}

/// MySQL 8 serves table statistics from a cache that lasts a day.
Result<> with_fresh_statistics(Driver& driver, const std::function<Result<>()>& read) {
  const auto lacks_cache = TRY(complaint_of(driver, "SET information_schema_stats_expiry = 0", [](Row) {}));
  TRY(read());
  return lacks_cache ? Result<>() : run(driver, "SET information_schema_stats_expiry = DEFAULT");
}

Result<> table_stats(Driver& driver, ReadingBuilder& reading) {
  const std::string scope = in_scope(driver, "table_schema");
  TRY(with_fresh_statistics(driver, [&] {
    return reading.rows(fmt::format(
        "SELECT table_schema AS `schema`, table_name AS `table`, engine AS engine, table_rows AS rowsEstimate,"
        " data_length AS dataBytes, index_length AS indexBytes, data_free AS freeBytes,"
        " auto_increment AS autoIncrementNext FROM information_schema.tables"
        " WHERE {} AND table_type NOT LIKE '%VIEW' ORDER BY data_length + index_length DESC, table_name",
        scope));
  }));
  TRY(reading.join(
      fmt::format("SELECT table_schema AS `schema`, table_name AS `table`,"
                  " MAX(IF(extra LIKE '%auto_increment%', ~0 >> (column_type NOT LIKE '%unsigned%') + CASE data_type"
                  " WHEN 'tinyint' THEN 56 WHEN 'smallint' THEN 48 WHEN 'mediumint' THEN 40 WHEN 'int' THEN 32"
                  " ELSE 0 END, NULL)) FROM information_schema.columns WHERE {} GROUP BY 1, 2",
                  scope),
      {"autoIncrementMax"}));
  // Not column_key, which also says PRI of a unique index on NOT NULL columns.
  TRY(reading.join(
      fmt::format("SELECT table_schema AS `schema`, table_name AS `table`, MAX(is_primary) FROM ("
                  "SELECT table_schema, table_name, 0 AS is_primary FROM information_schema.tables WHERE {0}"
                  " UNION ALL SELECT table_schema, table_name, 1 FROM information_schema.statistics"
                  " WHERE {0} AND index_name = 'PRIMARY') each_table GROUP BY 1, 2",
                  scope),
      {"hasPrimaryKey"}));
  return {};
}

/// The condition for an index that the optimizer may not use.
std::string_view is_invisible(const Server& server) {
  if (server.flavor == Flavor::mariadb) return server.version >= 100600 ? "ignored = 'YES'" : "FALSE";
  return server.version >= 80000 ? "is_visible = 'NO'" : "FALSE";
}

Result<> index_stats(Driver& driver, ReadingBuilder& reading) {
  TRY(reading.rows(
      fmt::format("SELECT table_schema AS `schema`, table_name AS `table`, index_name AS `index`,"
                  " GROUP_CONCAT(IFNULL(column_name, '(expression)'), IFNULL(CONCAT('(', sub_part, ')'), ''),"
                  " IF(collation = 'D', ' DESC', '') ORDER BY seq_in_index SEPARATOR ', ') AS columns,"
                  " MAX(non_unique) = 0 AS `unique`, index_name = 'PRIMARY' AS `primary`,"
                  " CONCAT(LOWER(MAX(index_type)), IF(MAX({}), ', invisible', '')) AS method,"
                  " MAX(cardinality) AS distinctValuesEstimate FROM information_schema.statistics WHERE {}"
                  " GROUP BY table_schema, table_name, index_name ORDER BY 1, 2, 3",
                  is_invisible(driver.server()), in_scope(driver, "table_schema"))));
  const std::string cause = TRY(why_not_counted(driver, "setup_instruments", "wait/io/table/sql/handler"));
  if (!cause.empty()) {
    reading.unmeasured({"reads", "counterSeconds"}, cause);
    return {};
  }
  // A table's counters start when it is made or rebuilt, if that was after the server started.
  TRY(reading.join(
      fmt::format("SELECT object_schema AS `schema`, object_name AS `table`, index_name AS `index`, count_fetch,"
                  " LEAST((SELECT CAST(variable_value AS SIGNED) FROM performance_schema.global_status"
                  " WHERE variable_name = 'Uptime'), TIMESTAMPDIFF(SECOND, t.create_time, NOW()))"
                  " FROM performance_schema.table_io_waits_summary_by_index_usage JOIN (SELECT DISTINCT table_schema,"
                  " table_name, create_time FROM information_schema.tables WHERE {}) t"
                  " ON t.table_schema = object_schema AND t.table_name = object_name",
                  in_scope(driver, "table_schema")),
      {"reads", "counterSeconds"}));
  return {};
}

Result<> storage(Driver& driver, ReadingBuilder& reading) {
  return with_fresh_statistics(driver, [&] {
    return reading.rows(
        fmt::format("SELECT table_schema AS `schema`, COUNT(*) AS tables, SUM(data_length) AS dataBytes,"
                    " SUM(index_length) AS indexBytes, SUM(data_free) AS freeBytes FROM information_schema.tables"
                    " WHERE {} AND table_type NOT LIKE '%VIEW' GROUP BY table_schema ORDER BY 3 DESC",
                    in_scope(driver, "table_schema")));
  });
}

Result<> replication_lag(Driver& driver, ReadingBuilder& reading) {
  const Server& server = driver.server();
  const bool says_replica = server.version >= (server.flavor == Flavor::mariadb ? 100501 : 80022);
  const auto status = rows_of(driver, says_replica ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS");
  if (!status && status.error().code != Errc::rejected) return fail(status.error());
  if (!status) {
    reading.unmeasured({"replicationLagSeconds"}, status.error().message);
    return {};
  }
  std::optional<double> worst;
  for (const auto& channel : status->rows) {
    const auto lag = parse_number<double>(status->at(channel, "Seconds_Behind_Source").bytes +
                                          status->at(channel, "Seconds_Behind_Master").bytes);
    worst = lag ? std::max(worst, lag) : lag;
    if (!lag) break;
  }
  reading.set("replicationLagSeconds", worst,
              status->rows.empty() ? "this server is not a replica" : "replication is not running");
  return {};
}

Result<> health(Driver& driver, ReadingBuilder& reading) {
  Figures figures = TRY(shown(driver, "SHOW GLOBAL STATUS"));
  figures.merge(TRY(
      shown(driver, "SHOW GLOBAL VARIABLES WHERE variable_name IN ('max_connections', 'innodb_buffer_pool_size')")));
  // What is missing is NaN, which spreads through the arithmetic and ends as unmeasured.
  const auto of = [&](const char* name) { return parse_number<double>(figures[name]).value_or(NAN); };
  const auto set = [&](std::string_view figure, double value) {
    reading.set(figure, value, "the server has no count to give this");
  };
  set("uptimeSeconds", of("uptime"));
  set("queriesPerSecond", of("questions") / of("uptime"));
  set("cacheHitRatio", 1 - of("innodb_buffer_pool_reads") / of("innodb_buffer_pool_read_requests"));
  set("bufferPoolBytes", of("innodb_buffer_pool_size"));
  set("bufferPoolUsage", 1 - of("innodb_buffer_pool_pages_free") / of("innodb_buffer_pool_pages_total"));
  set("connections", of("threads_connected"));
  set("runningConnections", of("threads_running"));
  reading.set("maxConnections", of("max_connections") > 0 ? of("max_connections") : NAN, "the server states no limit");
  set("abortedConnects", of("aborted_connects"));
  set("slowQueries", of("slow_queries"));
  set("rowLockWaits", of("innodb_row_lock_waits"));
  set("deadlocks", of("innodb_deadlocks"));
  return replication_lag(driver, reading);
}

}  // namespace

Result<Reading> take_reading(Driver& driver, ReadingKind kind) {
  return ReadingBuilder::take(driver, kind, {sessions, slow_queries, table_stats, index_stats, storage, health});
}

}  // namespace querent::engines::mysql
