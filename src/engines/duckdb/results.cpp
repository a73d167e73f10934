#include "engines/duckdb/results.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"

namespace querent::engines::duckdb {
namespace {

using Reply = Owned<duckdb_result, &Library::destroy_result>;
using Chunk = Owned<duckdb_data_chunk, &Library::destroy_data_chunk>;
using Allocated = std::unique_ptr<void, void (*)(void*)>;

struct Type {
  duckdb_type id;
  std::string_view name;
  ValueKind kind = ValueKind::text;
  /// The C API can print it without a cast in SQL.
  bool is_plain = true;
};

#define TYPE(name, ...) \
  Type { DUCKDB_TYPE_##name, #name, __VA_ARGS__ }
#define INTEGER(name) \
  Type { DUCKDB_TYPE_##name, #name, ValueKind::integer }
#define RICH(name) \
  Type { DUCKDB_TYPE_##name, #name, ValueKind::text, false }
constexpr std::array kTypes{TYPE(BOOLEAN, ValueKind::boolean),
                            INTEGER(TINYINT),
                            INTEGER(SMALLINT),
                            INTEGER(INTEGER),
                            INTEGER(BIGINT),
                            INTEGER(HUGEINT),
                            INTEGER(UTINYINT),
                            INTEGER(USMALLINT),
                            INTEGER(UINTEGER),
                            INTEGER(UBIGINT),
                            INTEGER(UHUGEINT),
                            TYPE(FLOAT, ValueKind::floating),
                            TYPE(DOUBLE, ValueKind::floating),
                            TYPE(DECIMAL, ValueKind::decimal),
                            TYPE(VARCHAR),
                            TYPE(BLOB, ValueKind::binary),
                            TYPE(DATE),
                            TYPE(TIME),
                            TYPE(TIMESTAMP),
                            TYPE(INTERVAL),
                            RICH(TIMESTAMP_TZ),
                            RICH(TIMESTAMP_S),
                            RICH(TIMESTAMP_MS),
                            RICH(TIMESTAMP_NS),
                            RICH(TIME_TZ),
                            RICH(ENUM),
                            RICH(UUID),
                            RICH(LIST),
                            RICH(ARRAY),
                            RICH(STRUCT),
                            RICH(MAP),
                            RICH(UNION),
                            RICH(BIT)};

Type type_of(duckdb_type id) {
  const auto* known = std::ranges::find(kTypes, id, &Type::id);
  return known != kTypes.end() ? *known : Type{id, "OTHER", ValueKind::text, false};
}

struct Shape {
  std::vector<ResultColumn> columns;
  std::vector<Type> types;

  void add(const char* name, duckdb_type id) {
    types.push_back(type_of(id));
    columns.push_back({name, std::string(types.back().name)});
  }
};

Shape shape_of(const Prepared& prepared) {
  Shape shape;
  for (idx_t i = 0; i < api().prepared_statement_column_count(prepared.get()); ++i) {
    const char* name = api().prepared_statement_column_name(prepared.get(), i);
    const Allocated owned(const_cast<char*>(name), api().free);
    shape.add(name != nullptr ? name : "", api().prepared_statement_column_type(prepared.get(), i));
  }
  return shape;
}

Result<> check(Reply& reply) {
  const char* message = api().result_error(reply.address());
  if (message == nullptr) return {};
  const bool was_stopped = api().result_error_type(reply.address()) == DUCKDB_ERROR_INTERRUPT;
  return fail(was_stopped ? Errc::cancelled : Errc::rejected, "{}", message);
}

/// The query with every value cast to text by DuckDB itself, which also does so in parallel.
std::string as_text(std::string_view sql, const Shape& shape) {
  std::vector<std::string> casts;
  casts.reserve(shape.types.size());
  for (const Type& type : shape.types) {
    casts.push_back(fmt::format("#{}{}", casts.size() + 1, type.kind == ValueKind::binary ? "" : "::VARCHAR"));
  }
  return fmt::format("SELECT {} FROM (\n{}\n)", join(casts, ", "), sql);
}

Result<> emit(const Chunk& chunk, const Shape& shape, RowSink& sink) {
  std::vector<std::pair<const duckdb_string_t*, const uint64_t*>> vectors;
  for (size_t i = 0; i < shape.types.size(); ++i) {
    duckdb_vector vector = api().data_chunk_get_vector(chunk.get(), i);
    vectors.emplace_back(static_cast<duckdb_string_t*>(api().vector_get_data(vector)),
                         api().vector_get_validity(vector));
  }
  std::vector<Cell> cells(vectors.size());
  for (idx_t row = 0, rows = api().data_chunk_get_size(chunk.get()); row < rows; ++row) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const auto [strings, validity] = vectors[i];
      const auto& [length, inlined] = strings[row].value.inlined;
      const bool is_null = validity != nullptr && (validity[row / 64] >> (row % 64) & 1) == 0;
      const char* data = length <= sizeof(inlined) ? inlined : strings[row].value.pointer.ptr;
      cells[i] = is_null ? Cell() : Cell{shape.types[i].kind, {data, length}};
    }
    TRY(sink.row(cells));
  }
  return {};
}

Result<> stream(const Prepared& as_text, const Shape& shape, RowSink& sink) {
  Reply reply;
  api().execute_prepared_streaming(as_text.get(), reply.address());
  TRY(check(reply));
  TRY(sink.begin(shape.columns));
  for (;;) {
    const Chunk chunk(api().fetch_chunk(reply.get()));
    if (chunk.get() == nullptr) break;
    TRY(emit(chunk, shape, sink));
  }
  TRY(check(reply));
  return sink.end({});
}

Cell read_cell(Reply& reply, idx_t column, idx_t row, ValueKind kind, std::vector<Allocated>& owned) {
  if (api().value_is_null(reply.address(), column, row)) return {};
  if (kind == ValueKind::binary) {
    const duckdb_blob blob = api().value_blob(reply.address(), column, row);
    return {kind, {static_cast<char*>(owned.emplace_back(blob.data, api().free).get()), blob.size}};
  }
  const duckdb_string text = api().value_string(reply.address(), column, row);
  return {kind, {static_cast<char*>(owned.emplace_back(text.data, api().free).get()), text.size}};
}

/// For what cannot stand in a subquery: writes, EXPLAIN, CALL and PRAGMA. Their results are small.
Result<> run_whole(const Prepared& prepared, RowSink& sink) {
  Reply reply;
  api().execute_prepared(prepared.get(), reply.address());
  TRY(check(reply));
  if (api().result_return_type(reply.get()) != DUCKDB_RESULT_TYPE_QUERY_RESULT) {
    TRY(sink.begin({}));
    return sink.end({.affected_rows = api().rows_changed(reply.address())});
  }
  Shape shape;
  for (idx_t i = 0; i < api().column_count(reply.address()); ++i) {
    shape.add(api().column_name(reply.address(), i), api().column_type(reply.address(), i));
  }
  TRY(sink.begin(shape.columns));
  for (idx_t row = 0; row < api().row_count(reply.address()); ++row) {
    std::vector<Allocated> owned;
    std::vector<Cell> cells;
    cells.reserve(shape.types.size());
    for (const Type& type : shape.types) cells.push_back(read_cell(reply, cells.size(), row, type.kind, owned));
    TRY(sink.row(cells));
  }
  return sink.end({});
}

}  // namespace

Result<> run_prepared(duckdb_connection connection, const Prepared& prepared, std::string_view sql, RowSink& sink) {
  const Shape shape = shape_of(prepared);
  if (api().prepared_statement_type(prepared.get()) == DUCKDB_STATEMENT_TYPE_SELECT) {
    Prepared cast;
    if (api().prepare(connection, as_text(sql, shape).c_str(), cast.address()) == DuckDBSuccess) {
      return stream(cast, shape, sink);
    }
  }
  const auto rich = std::ranges::find_if(
      shape.types, [](const Type& type) { return !type.is_plain && type.id != DUCKDB_TYPE_INVALID; });
  if (rich != shape.types.end()) {
    return fail(Errc::rejected, "only a SELECT can return a {} here; select it, or cast it to VARCHAR. Nothing was run",
                rich->name);
  }
  return run_whole(prepared, sink);
}

}  // namespace querent::engines::duckdb
