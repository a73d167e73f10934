#include "engines/duckdb/duckdb.h"
#include "engines/reading_builder.h"

namespace querent::engines::duckdb {
namespace {

constexpr std::string_view kNoServer = "DuckDB has no server, and keeps no such record";

Result<> not_kept(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({""}, kNoServer);
  return {};
}

Result<> table_stats(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"dataBytes", "indexBytes"}, "DuckDB's tables share their blocks");
  return reading.rows(R"(
    SELECT schema_name AS schema, table_name AS "table", estimated_size AS rowsEstimate, has_primary_key AS hasPrimaryKey
    FROM duckdb_tables() WHERE database_name = current_database() ORDER BY 3 DESC, 1, 2)");
}

Result<> index_stats(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"reads", "counterSeconds"}, "DuckDB does not count the use of indexes");
  return reading.rows(R"(
    SELECT schema_name AS schema, table_name AS "table", index_name AS "index", trim(expressions, '[]') AS columns,
           is_unique AS "unique", is_primary AS "primary", 'art' AS method
    FROM duckdb_indexes() WHERE database_name = current_database() ORDER BY 1, 2, 3)");
}

Result<> storage(Driver& /*driver*/, ReadingBuilder& reading) {
  return reading.rows(R"(
    SELECT database_name AS schema,
           (SELECT count(*) FROM duckdb_tables() WHERE database_name = current_database()) AS tables,
           used_blocks * block_size AS dataBytes, free_blocks * block_size AS freeBytes
    FROM pragma_database_size() WHERE database_name = current_database())");
}

Result<> health(Driver& /*driver*/, ReadingBuilder& reading) {
  reading.unmeasured({"cacheHitRatio", "queriesPerSecond", "bufferPoolUsage", "connections", "replicationLagSeconds"},
                     kNoServer);
  return reading.rows("SELECT sum(memory_usage_bytes) AS memoryBytes FROM duckdb_memory()");
}

}  // namespace

Result<Reading> take_reading(Driver& driver, ReadingKind kind) {
  return ReadingBuilder::take(driver, kind, {not_kept, not_kept, table_stats, index_stats, storage, health});
}

}  // namespace querent::engines::duckdb
