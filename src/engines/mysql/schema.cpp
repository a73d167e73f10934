#include <algorithm>
#include <set>

#include "base/text.h"
#include "engines/mysql/mysql.h"
#include "engines/schema_builder.h"

namespace querent::engines::mysql {
namespace {

using Names = std::vector<std::string>;

bool has(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

bool is_system(std::string_view schema) {
  return has({"information_schema", "performance_schema", "mysql", "sys", "metrics_schema"}, lower(schema));
}

/// The value of a MariaDB string literal.
std::string unquote(std::string_view literal) {
  std::string value;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    const bool escaped = literal[i] == '\\';
    const char c = escaped || literal[i] == '\'' ? literal[++i] : literal[i];
    value += !escaped ? c : c == 'n' ? '\n' : c == 'r' ? '\r' : c == '0' ? '\0' : c;
  }
  return value;
}

/// MySQL reports a default as its value, and MariaDB as the SQL that gives it.
void set_default(catalog::Column& column, std::optional<std::string> reported, std::string_view extra, Flavor flavor) {
  if (!reported || (flavor == Flavor::mariadb && reported == "NULL")) return;
  if (flavor != Flavor::mariadb) {
    column.default_is_expression = extra.starts_with("DEFAULT_GENERATED");
  } else if (reported->starts_with('\'') && reported->ends_with('\'')) {
    reported = unquote(*reported);
  } else {
    column.default_is_expression = !parse_number<double>(*reported);
  }
  column.default_value = std::move(reported);
}

class Reader {
 public:
  explicit Reader(Driver& driver) : driver_(driver), builder_(driver), server_(driver.server()) {}

  Result<catalog::Contents> read(const system::Address& address, const SchemaRequest& request) {
    catalog::Contents& contents = builder_.contents();
    if (!address.database.empty()) contents.search_path = {driver_.current_database()};
    TRY(choose_schemas(address, request));
    // Vitess answers with its shard's name for the keyspace.
    if (server_.flavor == Flavor::vitess && contents.read_schemas.size() == 1) schema_ = list(contents.read_schemas);

    const std::string scope = fmt::format("table_schema IN ({})", list(contents.read_schemas));
    if (request.names_only) {
      TRY(read_tables(scope, "NULL, NULL, NULL"));
    } else {
      TRY(read_whole(scope));
      TRY(read_key_targets());
    }
    if (request.schemas.empty()) TRY(read_functions());
    return builder_.finish();
  }

 private:
  std::string list(const Names& names) const { return literal_list(names, server_); }

  Result<> choose_schemas(const system::Address& address, const SchemaRequest& request) {
    catalog::Contents& contents = builder_.contents();
    Names wanted = request.schemas.empty() ? contents.search_path : request.schemas;
    if (request.schemas.empty() && !address.option("databases").empty()) {
      for (const auto name : split(address.option("databases"), ',')) wanted.emplace_back(trim(name));
    }
    const auto is_same = [&](std::string_view a, std::string_view b) {
      return server_.lower_case_table_names == 0 ? a == b : fold_case(a) == fold_case(b);
    };
    const auto add = [&](Row row) {
      const auto is_it = [&](const std::string& name) { return is_same(name, row[0]); };
      const bool read = wanted.empty() ? !is_system(row[0]) : std::ranges::any_of(wanted, is_it);
      (read ? contents.read_schemas : contents.unread_schemas).push_back(row.text(0));
    };
    const size_t gaps = contents.gaps.size();
    TRY(builder_.or_gap(each_row(driver_, "SHOW DATABASES", add), "the list of databases"));
    if (contents.gaps.size() > gaps) contents.read_schemas = wanted;
    for (const std::string& name : wanted) {
      if (std::ranges::none_of(contents.read_schemas, [&](const std::string& seen) { return is_same(name, seen); }))
        return fail(Errc::rejected, "there is no database \"{}\", or the account cannot see it", name);
    }
    return {};
  }

  Result<> read_tables(const std::string& scope, std::string_view comment_and_sizes) {
    return builder_.read_tables(
        fmt::format("SELECT {}, table_name, table_type LIKE '%VIEW', {}, NULL FROM information_schema.tables WHERE {}",
                    schema_, comment_and_sizes, scope));
  }

  Result<> read_whole(const std::string& scope) {
    // Sizes make the server open each table, which one damaged table can spoil.
    const size_t gaps = builder_.contents().gaps.size();
    TRY(builder_.or_gap(
        read_tables(scope, "IF(table_type = 'VIEW', '', table_comment), table_rows, data_length + index_length"),
        "sizes"));
    if (builder_.contents().gaps.size() > gaps) TRY(read_tables(scope, "NULL, NULL, NULL"));
    TRY(read_columns(scope));
    TRY(builder_.read_foreign_keys(
        fmt::format("SELECT {}, table_name, constraint_name, ordinal_position, column_name, {}, referenced_table_name,"
                    " referenced_column_name FROM information_schema.key_column_usage WHERE {} AND "
                    "referenced_table_name IS NOT NULL",
                    schema_, server_.flavor == Flavor::vitess ? schema_ : "referenced_table_schema", scope)));
    TRY(builder_.read_indexes(
        fmt::format("SELECT {}, table_name, index_name, seq_in_index, column_name, non_unique = 0,"
                    " index_name = 'PRIMARY', index_type FROM information_schema.statistics WHERE {}",
                    schema_, scope)));
    return read_view_definitions(scope);
  }

  Result<> read_columns(const std::string& scope) {
    const std::string sql = fmt::format(
        "SELECT {}, table_name, ordinal_position, column_name, column_type, is_nullable, column_default, extra,"
        " column_comment FROM information_schema.columns WHERE {}",
        schema_, scope);
    return builder_.read_details(sql, [&](catalog::Table& table, Row row) {
      const auto has_extra = [&](std::string_view word) { return row[7].find(word) != std::string_view::npos; };
      catalog::Column& column = slot(table.columns, row.integer(2));
      column.name = row[3];
      column.type = row[4];
      column.nullable = row[5] == "YES";
      column.auto_increment = has_extra("auto_increment");
      column.generated = has_extra("VIRTUAL GENERATED") || has_extra("STORED GENERATED");
      column.invisible = has_extra("INVISIBLE");
      column.comment = row[8];
      set_default(column, row.text_or_null(6), row[7], server_.flavor);
    });
  }

  Result<> read_view_definitions(const std::string& scope) {
    if (std::ranges::count(builder_.contents().tables, catalog::TableKind::view, &catalog::Table::kind) == 0) return {};
    const std::string sql =
        fmt::format("SELECT {}, table_name, view_definition FROM information_schema.views WHERE {}", schema_, scope);
    return builder_.or_gap(builder_.read_details(sql, [](catalog::Table& view, Row row) { view.definition = row[2]; }),
                           "view definitions");
  }

  /// Brings along the tables of other databases that foreign keys point to.
  Result<> read_key_targets() {
    const catalog::Contents& contents = builder_.contents();
    std::map<std::string, std::set<std::string>> targets;
    for (const catalog::Table& table : contents.tables) {
      for (const catalog::ForeignKey& key : table.foreign_keys) {
        if (has(contents.unread_schemas, key.ref_schema)) targets[key.ref_schema].insert(key.ref_table);
      }
    }
    Names conditions;
    for (const auto& [schema, tables] : targets) {
      conditions.push_back(fmt::format("table_schema = {} AND table_name IN ({})", list({schema}),
                                       list({tables.begin(), tables.end()})));
    }
    return targets.empty() ? Result<>() : read_whole("(" + join(conditions, " OR ") + ")");
  }

  Result<> read_functions() {
    return builder_.read_functions(
        "SELECT specific_schema, specific_name, COUNT(*) - 1, 0, 0, 1 FROM information_schema.parameters"
        " WHERE routine_type = 'FUNCTION' GROUP BY specific_schema, specific_name");
  }

  Driver& driver_;
  SchemaBuilder builder_;
  const Server& server_;
  std::string schema_ = "table_schema";
};

}  // namespace

Result<catalog::Contents> read_schema(Driver& driver, const system::Address& address, const SchemaRequest& request) {
  return Reader(driver).read(address, request);
}

}  // namespace querent::engines::mysql
