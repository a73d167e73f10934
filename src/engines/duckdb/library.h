#pragma once

#include <duckdb.h>

#include "base/result.h"

// clang-format off
#define QUERENT_DUCKDB_FUNCTIONS(X) \
  X(library_version) X(free) X(create_config) X(set_config) X(destroy_config) X(open_ext) X(close) X(connect) \
  X(disconnect) X(interrupt) X(query) X(extract_statements) X(extract_statements_error) X(destroy_extracted) \
  X(prepare) X(prepare_extracted_statement) X(prepare_error) X(destroy_prepare) X(prepared_statement_type) \
  X(prepared_statement_column_count) X(prepared_statement_column_name) X(prepared_statement_column_type) \
  X(execute_prepared) X(execute_prepared_streaming) X(destroy_result) X(result_error) X(result_error_type) \
  X(result_return_type) X(rows_changed) X(row_count) X(column_count) X(column_name) X(column_type) \
  X(value_is_null) X(value_string) X(value_blob) X(fetch_chunk) X(destroy_data_chunk) X(data_chunk_get_size) \
  X(data_chunk_get_vector) X(vector_get_data) X(vector_get_validity)
// clang-format on

namespace querent::engines::duckdb {

/// DuckDB's C API, each function without its prefix.
struct Library {
#define QUERENT_DECLARE(name) decltype(&duckdb_##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  QUERENT_DUCKDB_FUNCTIONS(QUERENT_DECLARE)
#undef QUERENT_DECLARE
};

Result<> load_library();

/// Only after load_library has succeeded.
const Library& api();

/// One of DuckDB's handles, freed by the library's function `kDestroy`.
template <typename T, auto kDestroy>
class Owned {
 public:
  Owned() = default;
  explicit Owned(T handle) : handle_(handle) {}
  Owned(const Owned&) = delete;
  ~Owned() { (api().*kDestroy)(&handle_); }

  T get() const { return handle_; }
  T* address() { return &handle_; }

 private:
  T handle_{};
};

}  // namespace querent::engines::duckdb
