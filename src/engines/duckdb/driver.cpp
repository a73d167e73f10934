#include <algorithm>

#include "base/text.h"
#include "engines/duckdb/duckdb.h"
#include "engines/duckdb/instance.h"
#include "engines/duckdb/results.h"
#include "engines/queries.h"

namespace querent::engines::duckdb {
namespace {

using Extracted = Owned<duckdb_extracted_statements, &Library::destroy_extracted>;

/// These only compute or describe. Others, such as enable_logging, change the instance from inside a query.
constexpr std::string_view kHarmlessTableFunctions =
    "range generate_series unnest repeat repeat_row json_each json_tree histogram_values duckdb_columns "
    "duckdb_constraints duckdb_dependencies duckdb_functions duckdb_indexes duckdb_keywords duckdb_memory "
    "duckdb_schemas "
    "duckdb_sequences duckdb_tables duckdb_types duckdb_views pragma_database_size pragma_storage_info "
    "pragma_table_info pragma_version pg_timezone_names";

/// What follows EXPLAIN, in the forms that run nothing.
std::string_view explained(std::string_view sql) {
  for (const std::string_view prefix : {"EXPLAIN (FORMAT JSON) ", "EXPLAIN "}) {
    if (iequals(sql.substr(0, prefix.size()), prefix)) return sql.substr(prefix.size());
  }
  return sql;
}

class DuckdbDriver final : public Driver {
 public:
  DuckdbDriver(std::shared_ptr<Instance> instance, Access access) : instance_(std::move(instance)), access_(access) {
    api().connect(instance_->handle(), connection_.address());
  }

  Result<> start() override { return follow_changes(); }

  const Server& server() const override { return server_; }
  std::string current_database() const override { return database_; }
  bool in_transaction() const override { return in_transaction_; }

  Result<> execute(const Statement& statement, RowSink& sink) override {
    if (access_ == Access::agent) TRY(require_one_query(explained(statement.text)));
    Result<> outcome = query(statement.text, sink);
    const std::string& verb = statement.classification.verb;
    if (verb == "COMMIT" || verb == "END" || verb == "ROLLBACK" || verb == "ABORT") in_transaction_ = false;
    if (outcome && (verb == "BEGIN" || verb == "START")) in_transaction_ = true;
    if (outcome && verb == "USE") TRY(follow_changes());
    return outcome;
  }

  Result<> query(std::string_view sql, RowSink& sink) override {
    // DuckDB makes several statements of some, such as PIVOT; the last gives the result.
    Extracted extracted;
    const idx_t count = TRY(extract(sql, extracted));
    for (idx_t i = 0; i < count; ++i) {
      Prepared prepared;
      TRY(prepare(extracted, i, prepared));
      RowCollector unseen;
      TRY(run_prepared(connection_.get(), prepared, sql, i + 1 == count ? sink : unseen));
    }
    return {};
  }

  Result<> interrupt() override {
    api().interrupt(connection_.get());
    return {};
  }

 private:
  Result<idx_t> extract(std::string_view sql, Extracted& extracted) const {
    if (sql.find('\0') != std::string_view::npos)
      return fail(Errc::rejected, "DuckDB takes no NUL byte in a statement");
    const idx_t count = api().extract_statements(connection_.get(), std::string(sql).c_str(), extracted.address());
    if (const char* message = api().extract_statements_error(extracted.get()))
      return fail(Errc::rejected, "{}", message);
    return count;
  }

  Result<> prepare(const Extracted& extracted, idx_t index, Prepared& prepared) const {
    if (api().prepare_extracted_statement(connection_.get(), extracted.get(), index, prepared.address()) ==
        DuckDBSuccess) {
      return {};
    }
    const char* message = api().prepare_error(prepared.get());
    return fail(Errc::rejected, "{}", message != nullptr ? message : "DuckDB could not prepare the statement");
  }

  /// Asks DuckDB's parser, which serializes nothing but queries. Binding could already have an effect.
  Result<> require_one_query(std::string_view sql) {
    Extracted extracted;
    const bool is_single = TRY(extract(sql, extracted)) == 1;
    bool is_query = false;
    std::vector<std::string> called;
    TRY(each_row(*this,
                 fmt::format("SELECT tree->>'error', json_extract(tree, '$..function.function_name')::JSON"
                             " FROM (SELECT json_serialize_sql({}) AS tree)",
                             literal_list({std::string(sql)}, server_)),
                 [&](Row row) {
                   is_query = row[0] == "false";
                   called = row.list(1);
                 }));
    if (!is_single || !is_query) return fail(Errc::refused, "the read-only profile allows only a single query");
    for (const std::string& name : called) {
      if (std::ranges::count(split(kHarmlessTableFunctions, ' '), lower(name)) == 0) {
        return fail(Errc::refused, "the read-only profile does not allow the table function {}", name);
      }
    }
    return {};
  }

  Result<> follow_changes() {
    return each_row(*this, "SELECT current_database()", [&](Row row) { database_ = row[0]; });
  }

  std::shared_ptr<Instance> instance_;
  Owned<duckdb_connection, &Library::disconnect> connection_;
  Access access_;
  Server server_{.engine = Engine::duckdb, .version = version_number(api().library_version() + 1), .sql_mode = ""};
  std::string database_;
  bool in_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options) {
  return std::make_unique<DuckdbDriver>(TRY(Instance::open(address.database, options)), options.access);
}

}  // namespace querent::engines::duckdb
