#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace querent::sql {

struct Span {
  size_t offset = 0;
  size_t length = 0;

  size_t end() const { return offset + length; }
};

struct Name {
  /// Without its quotes. On PostgreSQL, a bare name is in lower case.
  std::string_view text;
  Span span;
  /// The quote that it was written in, or 0.
  char quote = 0;

  bool empty() const { return text.empty(); }
};

struct TableName {
  Name schema;
  Name name;
};

struct Expr;
struct Query;
struct Statement;

struct Window {
  /// Given in a WINDOW clause.
  Name name;
  /// The window that it refers to or builds on.
  Name base;
  std::vector<Expr*> partition_by;
  std::vector<Expr*> order_by;
  std::vector<Expr*> bounds;
  bool has_frame = false;
  /// RANGE with a distance, which needs one sort key to measure on.
  bool measures_range = false;
};

enum class ExprKind {
  number,
  string,
  null,
  constant,  ///< any other literal, a parameter or a variable
  default_value,
  column,       ///< schema.table.name
  star,         ///< schema.table.*
  call,         ///< schema.name(args)
  operation,    ///< any other operator or special form, in `name`
  conjunction,  ///< AND, of any number of args
  comparison,   ///< of two args, or of one with ANY or ALL of `query`
  in,           ///< args[0] among the other args, or in `query`
  row,
  subquery,
  exists,
  match,   ///< MATCH (args) AGAINST (extras)
  lambda,  ///< args[0] names the parameters of args[1]
};

struct Expr {
  ExprKind kind = ExprKind::constant;
  Span span;
  /// Also the text of a literal, and the type of a cast in `table`.
  Name name;
  Name table;
  Name schema;
  std::vector<Expr*> args;
  /// A call's ORDER BY, WITHIN GROUP and FILTER.
  std::vector<Expr*> extras;
  Query* query = nullptr;
  Window* window = nullptr;
  /// A call with DISTINCT, or a predicate with NOT.
  bool distinct = false;
  /// COUNT(*), or a star that EXCLUDE or the like has changed.
  bool starred = false;
  /// Written in a syntax of its own, so that `args` do not count as arguments.
  bool special = false;
  int height = 1;
  /// Its place among its tree's expressions.
  size_t id = 0;
};

enum class SourceKind { table, derived, function, join };
enum class JoinKind { comma, cross, inner, left, right, full };

/// An item of a FROM clause.
struct Source {
  SourceKind kind = SourceKind::table;
  Span span;
  TableName table;
  Name alias;
  std::vector<Name> column_names;
  std::vector<Name> index_hints;
  Query* query = nullptr;
  bool lateral = false;
  /// A table function. Without one, as after PIVOT, `left` is turned into columns that are not known.
  Expr* call = nullptr;

  JoinKind join = JoinKind::inner;
  Source* left = nullptr;
  Source* right = nullptr;
  bool natural = false;
  Expr* on = nullptr;
  std::vector<Name> using_columns;
};

struct SelectItem {
  Expr* expr = nullptr;
  Name alias;
};

struct Select {
  Span span;
  bool distinct = false;
  std::vector<Expr*> distinct_on;
  std::vector<SelectItem> items;
  /// The rows of VALUES, in place of everything else.
  std::vector<Expr*> rows;
  Source* from = nullptr;
  Expr* where = nullptr;
  std::vector<Expr*> group_by;
  bool group_by_all = false;
  /// ROLLUP, CUBE or GROUPING SETS.
  bool rollup = false;
  Expr* having = nullptr;
  std::vector<Window*> windows;
  Expr* qualify = nullptr;
};

struct CommonTable {
  Name name;
  std::vector<Name> column_names;
  /// A query, or on PostgreSQL a change.
  Statement* body = nullptr;
  /// SEARCH or CYCLE adds columns.
  bool extended = false;
};

struct With {
  bool recursive = false;
  std::vector<CommonTable> tables;
};

/// One SELECT, or the operands of set operations. One operand alone is a query in parentheses.
struct Query {
  Span span;
  With with;
  Select* select = nullptr;
  std::vector<Query*> operands;
  bool by_name = false;
  std::vector<Expr*> order_by;
  /// The ORDER BY clause, or the empty place for one. A LIMIT belongs at its end.
  Span order_span;
  bool has_limit = false;
  bool has_offset = false;
  std::vector<Expr*> bounds;
  std::vector<Name> locked_tables;
};

struct Assignment {
  /// A column, or a row of them.
  Expr* target = nullptr;
  Expr* value = nullptr;
};

struct ColumnDefinition {
  Name name;
  std::string type;
  bool not_null = false;
  bool auto_increment = false;
  bool invisible = false;
  Expr* default_value = nullptr;
  Expr* generated = nullptr;
  std::string comment;
};

enum class KeyKind { index, unique, primary, fulltext, spatial, foreign, check };

struct KeyDefinition {
  KeyKind kind = KeyKind::index;
  Name name;
  /// An expression's place holds an empty name.
  std::vector<Name> columns;
  std::vector<Expr*> expressions;
  TableName referenced;
  std::vector<Name> referenced_columns;
};

/// One step of CREATE TABLE, CREATE INDEX or ALTER TABLE.
struct TableChange {
  enum class Kind {
    add_column,
    replace_column,
    rename_column,
    touch_column,
    drop_column,
    add_key,
    drop_key,
    rename_key,
    rename_table
  };

  Kind kind = Kind::add_column;
  /// The column or key that must be there already.
  Name subject;
  /// IF EXISTS or IF NOT EXISTS.
  bool conditional = false;
  ColumnDefinition column;
  KeyDefinition key;
  TableName new_name;
};

enum class StatementKind {
  query,
  insert,
  update,
  erase,
  explain,
  show,
  use,
  create_table,
  create_view,
  create_function,
  alter_table,  ///< also CREATE INDEX and DROP INDEX
  drop_tables,
  rename_tables,
  truncate,
  other,  ///< known by its first word alone
};

struct Statement {
  StatementKind kind = StatementKind::other;
  /// The leading keyword after any WITH clause.
  Name verb;
  With with;
  Query* query = nullptr;
  /// What EXPLAIN explains.
  Statement* inner = nullptr;
  bool analyze = false;

  /// What is made, shown, dropped or deleted from. RENAME holds pairs, and CREATE TABLE ... LIKE its model second.
  std::vector<TableName> tables;
  std::vector<Name> columns;
  /// The table that is written, with those joined to it.
  Source* target = nullptr;
  /// UPDATE ... FROM and DELETE ... USING.
  Source* from = nullptr;
  std::vector<Assignment> assignments;
  Expr* where = nullptr;
  std::vector<Expr*> order_by;
  bool has_limit = false;
  std::vector<SelectItem> returning;

  Name row_alias;
  std::vector<Name> row_alias_columns;
  std::vector<Expr*> conflict_keys;
  std::vector<Assignment> on_conflict;

  std::vector<TableChange> changes;
  std::string comment;
  /// IF EXISTS or IF NOT EXISTS.
  bool conditional = false;
  /// OR REPLACE or TEMPORARY: the name may be taken.
  bool replaces = false;
  int parameters = 0;
  /// Part of it was passed over unread.
  bool partial = false;
};

}  // namespace querent::sql
