#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/server.h"

namespace querent::catalog {

struct Column {
  std::string name;
  /// As the engine prints it: "varchar(80)", "enum('new','open')".
  std::string type;
  bool nullable = true;
  bool primary_key = false;
  /// The value, or the expression where `default_is_expression`. Absent where there is no default.
  std::optional<std::string> default_value;
  bool default_is_expression = false;
  bool auto_increment = false;
  bool generated = false;
  /// Left out of `*`.
  bool invisible = false;
  std::string comment;
  /// The values of a type that is an enumeration but does not spell them in `type`, as on PostgreSQL.
  std::vector<std::string> labels;
};

struct ForeignKey {
  std::string name;
  std::vector<std::string> columns;
  std::string ref_schema;
  std::string ref_table;
  std::vector<std::string> ref_columns;
};

struct Index {
  std::string name;
  /// An expression's place holds an empty name.
  std::vector<std::string> columns;
  bool unique = false;
  bool primary = false;
  /// Lower case: "btree", "fulltext", "gin".
  std::string method;
};

enum class TableKind { table, view };

struct Table {
  std::string schema;
  std::string name;
  TableKind kind = TableKind::table;
  std::string comment;
  std::optional<int64_t> rows_estimate;
  std::optional<int64_t> size_bytes;
  /// Empty where they could not be read, as for a broken view. What uses such a table is unchecked.
  std::vector<Column> columns;
  std::vector<ForeignKey> foreign_keys;
  std::vector<Index> indexes;
  /// A view's query, where the account may see it.
  std::string definition;
};

/// A function that the database defines: a stored one, an extension's or a macro.
struct Function {
  /// Empty for one that needs no schema.
  std::string schema;
  std::string name;
  /// Absent where the count is not known or not fixed.
  std::optional<int> arguments;
  bool aggregate = false;
  /// Part of the engine itself. PostgreSQL, SQLite and DuckDB list theirs; MySQL does not.
  bool built_in = false;
  /// The engine calls it volatile or says that it has side effects.
  bool may_have_effects = true;
};

/// What one read of a database found.
struct Contents {
  Server server;
  /// Where an unqualified name is looked for, in order. On MySQL, the current database or nothing.
  std::vector<std::string> search_path;
  /// Schemas whose every visible table is in `tables`.
  std::vector<std::string> read_schemas;
  /// The other schemas that the account can see. A foreign key may have brought some of their tables along.
  std::vector<std::string> unread_schemas;
  std::vector<Table> tables;
  std::vector<Function> functions;
  /// What could not be read, for a person.
  std::vector<std::string> gaps;
};

/// A schema as an immutable value, indexed by the server's own rules for letter case.
class Catalog {
 public:
  explicit Catalog(Contents contents);

  const Contents& contents() const { return contents_; }
  const Server& server() const { return contents_.server; }
  const std::vector<Table>& tables() const { return contents_.tables; }

  /// An empty `schema` means the search path. The table lives as long as the catalog.
  const Table* find(std::string_view schema, std::string_view name) const;

  /// The shortest name that finds `table`, unquoted: "orders" or "billing.invoices".
  std::string display_name(const Table& table) const;

  /// Those of any schema, in any letter case.
  std::vector<const Function*> functions_named(std::string_view name) const;

  /// Equal for two spellings of one table.
  std::string key(std::string_view schema, std::string_view name) const;

 private:
  Contents contents_;
  std::unordered_map<std::string, size_t> by_name_;
  std::unordered_multimap<std::string, size_t> functions_by_name_;
};

}  // namespace querent::catalog
