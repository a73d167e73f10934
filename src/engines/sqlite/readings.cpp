#include "engines/reading_builder.h"
#include "engines/sqlite/sqlite.h"

namespace querent::engines::sqlite {
namespace {

Result<> not_kept(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({""}, "SQLite has no server, and keeps no such record");
  return {};
}

Result<> table_stats(Driver& driver, ReadingBuilder& reading) {
  TRY(reading.rows(R"(
    SELECT 'main' AS schema, name AS "table", EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE pk) AS hasPrimaryKey
    FROM pragma_table_list t WHERE t.schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
    ORDER BY name)"));
  TRY(reading.join(R"(SELECT name AS "table", pgsize FROM dbstat WHERE aggregate)", {"dataBytes"}));
  if (TRY(rows_of(driver, "SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'")).rows.empty()) {
    reading.unmeasured({"rowsEstimate"}, "ANALYZE has not been run");
    return {};
  }
  TRY(reading.join(R"(SELECT tbl AS "table", max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl)",
                   {"rowsEstimate"}));
  return {};
}

Result<> index_stats(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"reads", "counterSeconds"}, "SQLite does not count the use of indexes");
  return reading.rows(R"(
    SELECT 'main' AS schema, t.name AS "table", i.name AS "index",
           (SELECT group_concat(coalesce(name, '(expression)') || iif("desc", ' DESC', '') ||
                                iif(coll = 'BINARY', '', ' COLLATE ' || coll), ', ')
            FROM pragma_index_xinfo(i.name) WHERE "key") AS columns,
           i."unique" AS "unique", i.origin = 'pk' AS "primary", iif(i.partial, 'btree, partial', 'btree') AS method
    FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table' ORDER BY 2, 3)");
}

Result<> storage(Driver& /*driver*/, ReadingBuilder& reading) {
  return reading.rows(R"(
    SELECT 'main' AS schema, (SELECT count(*) FROM sqlite_master WHERE type = 'table') AS tables,
           (page_count - freelist_count) * page_size AS dataBytes, freelist_count * page_size AS freeBytes
    FROM pragma_page_count, pragma_page_size, pragma_freelist_count)");
}

Result<> health(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"cacheHitRatio", "queriesPerSecond", "bufferPoolUsage", "connections", "replicationLagSeconds"},
                     "SQLite has no server, and keeps no such record");
  return reading.rows(
      "SELECT journal_mode AS journalMode, page_size AS pageBytes FROM pragma_journal_mode, pragma_page_size");
}

}  // namespace

Result<Reading> take_reading(Driver& driver, ReadingKind kind) {
  return ReadingBuilder::take(driver, kind, {not_kept, not_kept, table_stats, index_stats, storage, health});
}

}  // namespace querent::engines::sqlite
