#include "sql/builtins.h"

#include <unordered_map>

#include "sql/words.h"

namespace querent::sql {
namespace {

// An entry is `name`, `name:count`, `name:least-most` or `name:least+`. The counts are those that PREPARE accepts.

constexpr std::string_view kMysqlFamily =
    "abs:1 acos:1 adddate:2 addtime:2 ascii:1 asin:1 atan2:1-2 atan:1-2 avg:1 benchmark:2 bin:1 bit_and:1 bit_count:1 "
    "bit_length:1 bit_or:1 bit_xor:1 ceil:1 ceiling:1 char:1+ char_length:1 character:1+ character_length:1 charset:1 "
    "coalesce:1+ coercibility:1 collation:1 compress:1 concat:1+ concat_ws:2+ connection_id:0 conv:3 convert_tz:3 "
    "cos:1 cot:1 count:1 cume_dist:0 curdate:0 current_date:0 current_role:0 current_time:0-1 current_timestamp:0-1 "
    "current_user:0 curtime:0-1 database:0 date:1 date_add:2 date_sub:2 datediff:2 day:1 dayname:1 dayofmonth:1 "
    "dayofweek:1 dayofyear:1 default:1 degrees:1 dense_rank:0 elt:2+ exp:1 export_set:3-5 extract:2 extractvalue:2 "
    "field:2+ find_in_set:2 first_value:1 floor:1 format:2-3 found_rows:0 from_base64:1 from_days:1 from_unixtime:1-2 "
    "geometrycollection:0+ get_format:2 get_lock:2 greatest:2+ group_concat:1+ hex:1 hour:1 if:3 ifnull:2 "
    "inet6_aton:1 inet6_ntoa:1 inet_aton:1 inet_ntoa:1 insert:4 instr:2 interval:2+ is_free_lock:1 is_ipv4:1 "
    "is_ipv4_compat:1 is_ipv4_mapped:1 is_ipv6:1 is_used_lock:1 isnull:1 json_array:0+ json_array_append:3+ "
    "json_array_insert:3+ json_arrayagg:1 json_contains:2-3 json_contains_path:3+ json_depth:1 json_extract:2+ "
    "json_insert:3+ json_keys:1-2 json_length:1-2 json_merge:2+ json_merge_patch:2+ json_merge_preserve:2+ "
    "json_object:0+ json_objectagg:2 json_overlaps:2 json_quote:1 json_remove:2+ json_replace:3+ json_search:3+ "
    "json_set:3+ json_type:1 json_unquote:1 json_valid:1 lag:1-3 last_day:1 last_insert_id:0-1 lcase:1 lead:1-3 "
    "least:2+ left:2 length:1 linestring:1+ ln:1 load_file:1 localtime:0-1 localtimestamp:0-1 locate:2-3 log10:1 "
    "log2:1 log:1-2 lower:1 ltrim:1 make_set:2+ makedate:2 maketime:3 master_pos_wait:2-4 max:1 mbrcontains:2 "
    "mbrdisjoint:2 mbrequals:2 mbrintersects:2 mbroverlaps:2 mbrtouches:2 mbrwithin:2 md5:1 microsecond:1 mid:2-3 "
    "min:1 minute:1 mod:2 month:1 monthname:1 multilinestring:1+ multipoint:1+ multipolygon:1+ name_const:2 now:0-1 "
    "nth_value:2 ntile:1 nullif:2 oct:1 octet_length:1 ord:1 percent_rank:0 period_add:2 period_diff:2 pi:0 point:2 "
    "polygon:1+ position:2 pow:2 power:2 quarter:1 quote:1 radians:1 rand:0-1 random_bytes:1 rank:0 "
    "release_all_locks:0 release_lock:1 repeat:2 replace:3 reverse:1 right:2 round:1-2 row_count:0 row_number:0 "
    "rtrim:1 schema:0 sec_to_time:1 second:1 session_user:0 sha1:1 sha2:2 sha:1 sign:1 sin:1 sleep:1 soundex:1 "
    "space:1 sqrt:1 st_area:1 st_asgeojson:1-3 st_centroid:1 st_contains:2 st_convexhull:1 st_crosses:2 "
    "st_difference:2 st_dimension:1 st_disjoint:2 st_endpoint:1 st_envelope:1 st_equals:2 st_exteriorring:1 "
    "st_geometryn:2 st_geometrytype:1 st_geomfromgeojson:1-3 st_interiorringn:2 st_intersection:2 st_intersects:2 "
    "st_isclosed:1 st_isempty:1 st_issimple:1 st_numgeometries:1 st_numinteriorrings:1 st_numpoints:1 st_overlaps:2 "
    "st_pointn:2 st_startpoint:1 st_symdifference:2 st_touches:2 st_union:2 st_within:2 std:1 stddev:1 stddev_pop:1 "
    "stddev_samp:1 str_to_date:2 strcmp:2 subdate:2 substr:2-3 substring:2-3 substring_index:3 subtime:2 sum:1 "
    "sysdate:0-1 system_user:0 tan:1 time:1 time_format:2 time_to_sec:1 timediff:2 timestamp:1-2 timestampadd:3 "
    "timestampdiff:3 to_base64:1 to_days:1 to_seconds:1 trim:1 truncate:2 ucase:1 uncompress:1 uncompressed_length:1 "
    "unhex:1 unix_timestamp:0-1 updatexml:3 upper:1 user:0 utc_date:0 utc_time:0-1 utc_timestamp:0-1 uuid:0 "
    "uuid_short:0 values:1 var_pop:1 var_samp:1 variance:1 version:0 week:1-2 weekday:1 weekofyear:1 weight_string:1 "
    "year:1 yearweek:1-2";

constexpr std::string_view kMysql =
    "aes_decrypt:2-6 aes_encrypt:2-6 any_value:1 bin_to_uuid:1-2 crc32:1 date_format:2 format_bytes:1 "
    "format_pico_time:1 geomcollection:0+ grouping:1+ gtid_subset:2 gtid_subtract:2 icu_version:0 is_uuid:1 "
    "json_pretty:1 json_schema_valid:2 json_schema_validation_report:2 json_storage_free:1 json_storage_size:1 "
    "json_value:2 last_value:1 lpad:3 mbrcoveredby:2 mbrcovers:2 ps_current_thread_id:0 ps_thread_id:1 "
    "regexp_instr:2-6 regexp_like:2-3 regexp_replace:3-6 regexp_substr:2-5 roles_graphml:0 rpad:3 source_pos_wait:2-4 "
    "st_asbinary:1-2 st_astext:1-2 st_aswkb:1-2 st_aswkt:1-2 st_buffer:2-5 st_buffer_strategy:1-2 st_collect:1 "
    "st_distance:2-3 st_distance_sphere:2-3 st_frechetdistance:2-3 st_geohash:2-3 st_geomcollfromtext:1-3 "
    "st_geomcollfromtxt:1-3 st_geomcollfromwkb:1-3 st_geometrycollectionfromtext:1-3 st_geometrycollectionfromwkb:1-3 "
    "st_geometryfromtext:1-3 st_geometryfromwkb:1-3 st_geomfromtext:1-3 st_geomfromwkb:1-3 st_hausdorffdistance:2-3 "
    "st_isvalid:1 st_latfromgeohash:1 st_latitude:1-2 st_length:1-2 st_linefromtext:1-3 st_linefromwkb:1-3 "
    "st_lineinterpolatepoint:2 st_lineinterpolatepoints:2 st_linestringfromtext:1-3 st_linestringfromwkb:1-3 "
    "st_longfromgeohash:1 st_longitude:1-2 st_makeenvelope:2 st_mlinefromtext:1-3 st_mlinefromwkb:1-3 "
    "st_mpointfromtext:1-3 st_mpointfromwkb:1-3 st_mpolyfromtext:1-3 st_mpolyfromwkb:1-3 "
    "st_multilinestringfromtext:1-3 st_multilinestringfromwkb:1-3 st_multipointfromtext:1-3 st_multipointfromwkb:1-3 "
    "st_multipolygonfromtext:1-3 st_multipolygonfromwkb:1-3 st_numinteriorring:1 st_pointatdistance:2 "
    "st_pointfromgeohash:2 st_pointfromtext:1-3 st_pointfromwkb:1-3 st_polyfromtext:1-3 st_polyfromwkb:1-3 "
    "st_polygonfromtext:1-3 st_polygonfromwkb:1-3 st_simplify:2 st_srid:1-2 st_swapxy:1 st_transform:2 st_validate:1 "
    "st_x:1-2 st_y:1-2 statement_digest:1 statement_digest_text:1 uuid_to_bin:1-2 validate_password_strength:1 "
    "wait_for_executed_gtid_set:1-2";

constexpr std::string_view kMysql57 = "decode:2 des_decrypt:1-2 des_encrypt:1-2 encode:2 encrypt:1-2 password:1";

constexpr std::string_view kMariadb =
    "lag:1-2 lead:1-2 "
    "add_months:2 aes_decrypt:2 aes_encrypt:2 area:1 asbinary:1 astext:1 aswkb:1 aswkt:1 binlog_gtid_pos:2 buffer:2 "
    "centroid:1 chr:1 column_add:3+ column_check:1 column_create:2+ column_delete:2+ column_exists:2 column_get:2 "
    "column_json:1 column_list:1 concat_operator_oracle:1+ contains:2 convexhull:1 crc32:1-2 crc32c:1-2 crosses:2 "
    "date_format:2-3 decode:2 decode_histogram:2 decode_oracle:3+ des_decrypt:1-2 des_encrypt:1-2 dimension:1 "
    "disjoint:2 encode:2 encrypt:1-2 endpoint:1 envelope:1 equals:2 exteriorring:1 geomcollfromtext:1-2 "
    "geomcollfromwkb:1-2 geometrycollectionfromtext:1-2 geometrycollectionfromwkb:1-2 geometryfromtext:1-2 "
    "geometryfromwkb:1-2 geometryn:2 geometrytype:1 geomfromtext:1-2 geomfromwkb:1-2 glength:1 interiorringn:2 "
    "intersects:2 isclosed:1 isempty:1 issimple:1 json_compact:1 json_detailed:1-2 json_equals:2 json_exists:2 "
    "json_loose:1 json_normalize:1 json_pretty:1-2 json_query:2 json_value:2 last_value:1+ lastval:1 lengthb:1 "
    "linefromtext:1-2 linefromwkb:1-2 linestringfromtext:1-2 linestringfromwkb:1-2 lpad:2-3 lpad_oracle:2-3 "
    "ltrim_oracle:1 master_gtid_wait:1-2 median:1 mlinefromtext:1-2 mlinefromwkb:1-2 mpointfromtext:1-2 "
    "mpointfromwkb:1-2 mpolyfromtext:1-2 mpolyfromwkb:1-2 multilinestringfromtext:1-2 multilinestringfromwkb:1-2 "
    "multipointfromtext:1-2 multipointfromwkb:1-2 multipolygonfromtext:1-2 multipolygonfromwkb:1-2 natural_sort_key:1 "
    "nextval:1 numgeometries:1 numinteriorrings:1 numpoints:1 nvl2:3 nvl:2 old_password:1 overlaps:2 password:1 "
    "percentile_cont:1 percentile_disc:1 pointfromtext:1-2 pointfromwkb:1-2 pointn:2 polyfromtext:1-2 polyfromwkb:1-2 "
    "polygonfromtext:1-2 polygonfromwkb:1-2 regexp_instr:2 regexp_replace:3 regexp_substr:2 replace_oracle:3 rownum:0 "
    "rpad:2-3 rpad_oracle:2-3 rtrim_oracle:1 setval:2-4 sformat:1+ srid:1 st_asbinary:1 st_astext:1 st_aswkb:1 "
    "st_aswkt:1 st_buffer:2 st_distance:2 st_distance_sphere:2+ st_geomcollfromtext:1-2 st_geomcollfromwkb:1-2 "
    "st_geometrycollectionfromtext:1-2 st_geometrycollectionfromwkb:1-2 st_geometryfromtext:1-2 "
    "st_geometryfromwkb:1-2 st_geomfromtext:1-2 st_geomfromwkb:1-2 st_length:1 st_linefromtext:1-2 st_linefromwkb:1-2 "
    "st_linestringfromtext:1-2 st_linestringfromwkb:1-2 st_mlinefromtext:1-2 st_mlinefromwkb:1-2 "
    "st_mpointfromtext:1-2 st_mpointfromwkb:1-2 st_mpolyfromtext:1-2 st_mpolyfromwkb:1-2 "
    "st_multilinestringfromtext:1-2 st_multilinestringfromwkb:1-2 st_multipointfromtext:1-2 st_multipointfromwkb:1-2 "
    "st_multipolygonfromtext:1-2 st_multipolygonfromwkb:1-2 st_pointfromtext:1-2 st_pointfromwkb:1-2 "
    "st_polyfromtext:1-2 st_polyfromwkb:1-2 st_polygonfromtext:1-2 st_polygonfromwkb:1-2 st_srid:1 st_x:1 st_y:1 "
    "startpoint:1 substr_oracle:2-3 sys_guid:0 to_char:1-2 touches:2 trim_oracle:1 value:1 within:2 "
    "wsrep_last_seen_gtid:0 wsrep_last_written_gtid:0 wsrep_sync_wait_upto_gtid:1-2 x:1 y:1";

constexpr std::string_view kMariadb11 =
    "aes_decrypt:2-4 aes_encrypt:2-4 format_bytes:1 format_pico_time:1 json_array_intersect:2 json_key_value:2 "
    "json_object_filter_keys:2 json_object_to_array:1 json_schema_valid:2 kdf:2-5 uuid_v4:0 uuid_v7:0 vec_distance:2 "
    "vec_distance_cosine:2 vec_distance_euclidean:2 vec_fromtext:1 vec_totext:1";

constexpr std::string_view kMysql9 = "from_vector:1 string_to_vector:1 to_vector:1 vector_dim:1 vector_to_string:1";

constexpr std::string_view kStandard =
    "abs acos asin atan atan2 avg ceil ceiling coalesce cos count cume_dist degrees dense_rank exp first_value floor "
    "lag last_value lead length ln log log10 lower ltrim max min mod nth_value ntile nullif percent_rank pi pow power "
    "radians random rank replace round row_number rtrim sign sin sqrt substr substring sum tan trim trunc upper";

constexpr std::string_view kPostgresLike =
    "age array_agg array_length array_to_string ascii bit_and bit_or bool_and bool_or char_length character_length "
    "chr concat concat_ws corr covar_pop covar_samp current_database current_schema date date_part date_trunc extract "
    "gen_random_uuid generate_series greatest grouping least left lpad make_date md5 mode now octet_length overlay "
    "percentile_cont percentile_disc position regexp_matches regexp_replace repeat reverse right row rpad split_part "
    "starts_with stddev stddev_pop stddev_samp string_agg string_to_array strpos timezone to_json to_timestamp "
    "translate unnest var_pop var_samp variance version";

constexpr std::string_view kPostgres =
    "btrim cardinality clock_timestamp every format initcap json_agg json_build_object jsonb_agg jsonb_array_elements "
    "jsonb_build_object jsonb_each normalize pg_database_size pg_relation_size pg_size_pretty pg_sleep pg_table_size "
    "pg_total_relation_size pg_typeof row_to_json timeofday to_char to_date to_jsonb to_number treat width_bucket "
    "xmlconcat xmlelement xmlexists xmlforest xmlparse xmlpi xmlroot xmlserialize";

constexpr std::string_view kDuckdb =
    "any_value arg_max arg_min columns contains date_diff datediff day duckdb_columns duckdb_constraints "
    "duckdb_databases duckdb_functions duckdb_indexes duckdb_keywords duckdb_schemas duckdb_settings duckdb_tables "
    "duckdb_types duckdb_views epoch first if ifnull json_each json_tree last list median month pragma_database_size "
    "pragma_storage_info pragma_table_info pragma_version quantile_cont range strftime strptime struct_pack today "
    "typeof unpack uuid year";

constexpr std::string_view kSqlite =
    "abs:1 avg:1 char coalesce:2+ count:0-1 date:0+ datetime format glob:2 group_concat:1-2 hex:1 ifnull:2 iif:2+ "
    "instr:2 json json_array json_each json_extract json_group_array json_object json_tree julianday length:1 "
    "like:2-3 lower:1 max:1+ min:1+ nullif:2 printf quote:1 randomblob:1 replace:3 round:1-2 sqlite_version:0 "
    "strftime substr:2-3 substring:2-3 sum:1 time total:1 typeof:1 unicode:1 unixepoch upper:1 zeroblob:1";

using Functions = std::unordered_map<std::string_view, Arity, CaselessHash, CaselessEqual>;

Arity read_arity(std::string_view text) {
  const int least = text.front() - '0';
  return {least, text.back() == '+' ? INT_MAX : text.back() - '0'};
}

/// A later list overrides an earlier one.
template <const std::string_view&... Lists>
const Functions& functions_in() {
  static const Functions functions = [] {
    Functions all;
    for (const std::string_view list : {Lists...}) {
      for (const std::string_view entry : split(list, ' ')) {
        const size_t colon = entry.find(':');
        all[entry.substr(0, colon)] = colon == std::string_view::npos ? Arity{} : read_arity(entry.substr(colon + 1));
      }
    }
    return all;
  }();
  return functions;
}

const Functions& functions_of(const Dialect& dialect) {
  if (dialect.postgres) return functions_in<kStandard, kPostgresLike, kPostgres>();
  if (dialect.duckdb) return functions_in<kStandard, kPostgresLike, kDuckdb>();
  if (dialect.sqlite) return functions_in<kStandard, kSqlite>();
  if (dialect.mariadb_since(110000)) return functions_in<kMysqlFamily, kMariadb, kMariadb11>();
  if (dialect.mariadb) return functions_in<kMysqlFamily, kMariadb>();
  if (dialect.version >= 90000) return functions_in<kMysqlFamily, kMysql, kMysql9>();
  if (dialect.version >= 80000) return functions_in<kMysqlFamily, kMysql>();
  return functions_in<kMysqlFamily, kMysql, kMysql57>();
}

}  // namespace

std::optional<Arity> builtin_function(std::string_view name, const Dialect& dialect) {
  const Functions& functions = functions_of(dialect);
  const auto found = functions.find(name);
  return found == functions.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string_view> builtin_function_names(const Dialect& dialect) {
  std::vector<std::string_view> names;
  for (const auto& [name, arity] : functions_of(dialect)) names.push_back(name);
  return names;
}

bool is_builtin_aggregate(std::string_view name, const Dialect& dialect) {
  if (among(name, "count sum avg min max")) return true;
  if (dialect.sqlite) return among(name, "group_concat total string_agg json_group_array json_group_object");
  if (among(name, "stddev stddev_pop stddev_samp variance var_pop var_samp bit_and bit_or bit_xor")) return true;
  if (dialect.mysql) return among(name, "group_concat std json_arrayagg json_objectagg st_collect");
  return among(name,
               "array_agg string_agg bool_and bool_or every corr covar_pop covar_samp mode percentile_cont "
               "percentile_disc json_agg jsonb_agg") ||
         (dialect.duckdb && among(name, "any_value arg_max arg_min first last list median quantile_cont"));
}

bool is_window_function(std::string_view name, const Dialect& dialect) {
  return among(name,
               "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value") ||
         (dialect.mariadb && among(name, "median percentile_cont percentile_disc"));
}

bool is_character_set(std::string_view name) {
  static const WordSet sets{
      "armscii8 ascii big5 binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 cp932 dec8 eucjpms euckr gb18030 "
      "gb2312 gbk geostd8 greek hebrew hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman sjis swe7 "
      "tis620 ucs2 ujis utf16 utf16le utf32 utf8 utf8mb3 utf8mb4"};
  return sets.contains(name);
}

}  // namespace querent::sql
