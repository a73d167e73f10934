#include "sql/dialect.h"

#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr std::string_view kMysqlFamily =
    "accessible add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade "
    "case change char character check collate column condition constraint continue convert create cross current_date "
    "current_time current_timestamp current_user cursor databases day_hour day_microsecond day_minute day_second dec "
    "decimal declare default delayed delete desc describe deterministic distinct distinctrow div double drop dual "
    "each else elseif enclosed escaped except exists exit explain false fetch float float4 float8 for force foreign "
    "from fulltext grant group having high_priority hour_microsecond hour_minute hour_second if ignore in index "
    "infile inner inout insensitive insert int int1 int2 int3 int4 int8 integer intersect interval into is iterate "
    "join key keys kill leading leave left like limit linear lines load localtime localtimestamp lock long longblob "
    "longtext loop low_priority match maxvalue mediumblob mediumint mediumtext middleint minute_microsecond "
    "minute_second mod modifies natural no_write_to_binlog not null numeric on optimize optionally or order out outer "
    "outfile over partition precision primary procedure purge range read read_write reads real recursive references "
    "regexp release rename repeat replace require resignal restrict return revoke right rlike row_number rows schemas "
    "second_microsecond select sensitive separator set show signal smallint spatial specific sql sql_big_result "
    "sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl starting straight_join table "
    "terminated then tinyblob tinyint tinytext to trailing trigger true undo union unique unlock unsigned update "
    "usage use using utc_date utc_time utc_timestamp values varbinary varchar varcharacter varying when where while "
    "with write xor year_month zerofill";

constexpr std::string_view kMysql =
    "database generated get io_after_gtids io_before_gtids optimizer_costs option schema stored virtual";

constexpr std::string_view kMysql80 =
    "cube cume_dist dense_rank empty first_value function grouping groups json_table lag last_value lateral lead "
    "nth_value ntile of percent_rank rank row system window";

constexpr std::string_view kMysql84 = "manual parallel qualify tablesample";

constexpr std::string_view kMariadb =
    "current_role delete_domain_id do_domain_ids ignore_domain_ids master_demote_to_replica master_demote_to_slave "
    "master_ssl_verify_server_cert offset page_checksum parse_vcol_expr portion ref_system_id returning "
    "stats_auto_recalc stats_persistent stats_sample_pages";

constexpr std::string_view kPostgres =
    "all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation "
    "column concurrently constraint create cross current_catalog current_date current_role current_schema "
    "current_time current_timestamp current_user default deferrable desc distinct do else end except false fetch for "
    "foreign freeze from full grant group having ilike in initially inner intersect into is isnull join lateral "
    "leading left like limit localtime localtimestamp natural not notnull null offset on only or order outer overlaps "
    "placing primary references returning right select session_user similar some symmetric table tablesample then to "
    "trailing true union unique user using variadic verbose when where window with";

constexpr std::string_view kDuckdb =
    "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check "
    "collate collation column concurrently constraint create cross default deferrable desc describe distinct do else "
    "end except false fetch for foreign freeze from full glob group having ilike in initially inner intersect into is "
    "isnull join lambda lateral leading left like limit natural not notnull null offset on only or order outer "
    "overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right select "
    "semi show similar some summarize symmetric table tablesample then to trailing true union unique unpack unpivot "
    "using variadic verbose when where window with";

constexpr std::string_view kSqlite =
    "add all alter and as autoincrement between case check collate commit constraint create default deferrable delete "
    "distinct drop else escape except exists foreign from group having in index insert intersect into is isnull join "
    "limit not nothing notnull null on or order primary references returning select set table then to transaction "
    "union unique update using values when where";

template <const std::string_view&... Lists>
bool listed(std::string_view word) {
  static const WordSet words{Lists...};
  return words.contains(word);
}

bool has_mode(const Server& server, std::string_view mode) {
  return server.engine == Engine::mysql && server.sql_mode.find(mode) != std::string::npos;
}

}  // namespace

Dialect::Dialect(const Server& server)
    : mysql(server.engine == Engine::mysql),
      mariadb(mysql && server.flavor == Flavor::mariadb),
      postgres(server.engine == Engine::postgres),
      sqlite(server.engine == Engine::sqlite),
      duckdb(server.engine == Engine::duckdb),
      postgres_like(postgres || duckdb),
      tidb(server.flavor == Flavor::tidb),
      version(server.version),
      double_quotes_name(!mysql || has_mode(server, "ANSI_QUOTES")),
      backslash_escapes(mysql ? !has_mode(server, "NO_BACKSLASH_ESCAPES")
                              : postgres && !server.standard_conforming_strings),
      pipes_concatenate(!mysql || has_mode(server, "PIPES_AS_CONCAT")),
      ignore_space(!mysql || has_mode(server, "IGNORE_SPACE")),
      high_not_precedence(has_mode(server, "HIGH_NOT_PRECEDENCE")),
      only_full_group_by(postgres_like || has_mode(server, "ONLY_FULL_GROUP_BY")) {}

bool Dialect::reserves(std::string_view word) const {
  if (postgres) return listed<kPostgres>(word);
  if (duckdb) return listed<kDuckdb>(word);
  if (sqlite) return listed<kSqlite>(word);
  if (mariadb) return listed<kMysqlFamily, kMariadb>(word) && (version >= 100600 || !iequals(word, "offset"));
  if (version >= 80400) return listed<kMysqlFamily, kMysql, kMysql80, kMysql84>(word);
  if (version >= 80000) return listed<kMysqlFamily, kMysql, kMysql80>(word);
  return listed<kMysqlFamily, kMysql>(word) && !among(word, "except intersect over recursive rows");
}

}  // namespace querent::sql
