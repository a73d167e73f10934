#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "check/findings.h"
#include "check/schema.h"
#include "check/scope.h"
#include "sql/parse.h"

namespace querent::check {

/// Resolves the names of one parsed statement by its server's rules, and reports what the server would reject.
class Binder {
 public:
  Binder(std::string_view text, const sql::Tree& tree, const sql::Dialect& dialect, Schema& schema, Report& report);

  /// Also brings the schema up to date with a statement that changes it.
  void bind(const sql::Statement& statement);

  const std::vector<Use>& uses() const { return uses_; }
  const std::deque<Relation>& relations() const { return relations_; }

 private:
  using Expr = sql::Expr;

  /// A common table expression that is in scope.
  struct CommonTable {
    const sql::CommonTable* definition = nullptr;
    size_t place = 0;
    /// Null until its first SELECT is bound.
    const Block* result = nullptr;
    bool in_progress = true;
    bool used = false;
    /// Those before it that its body uses, which count as used if it is.
    std::vector<CommonTable*> needs;
    /// Held back, since some servers look only at those that are used.
    std::vector<Finding> findings;
  };

  /// What a name was found to be.
  struct Meaning {
    const Field* field = nullptr;
    /// The select item that an alias stands for.
    const Expr* item = nullptr;
  };

  enum class Lookup { missing, found, ambiguous };

  // binder.cpp
  void report(std::string_view kind, sql::Span span, std::string_view name, std::string message,
              std::vector<std::string> suggestions = {});
  void invalid(sql::Span span, std::string message);
  void warn(std::string_view kind, sql::Span span, std::string message, std::vector<std::string> suggestions = {});
  void unchecked(std::string reason);
  void count_columns(size_t more);
  static void limit_list(size_t items);
  std::string_view text_of(sql::Span span) const { return text_.substr(span.offset, span.length); }
  std::string quoted(std::string_view name) const;
  bool same_column(std::string_view a, std::string_view b) const;
  bool same_table(std::string_view a, std::string_view b) const;
  bool same_expression(const Expr& a, const Expr& b, bool through_aliases = true) const;
  bool same_output(const Output& a, const Output& b) const;
  Block& open_block(Block* outer);
  std::vector<const Field*> fields_used(const Block& block, size_t first_use) const;

  // bind_query.cpp
  void enter(const sql::With& with, Block* outer);
  void leave(size_t common_tables);
  Block& bind_query(const sql::Query& query, Block* outer);
  Block& bind_operands(const sql::Query& query, Block* outer);
  Block& bind_select(const sql::Select& select, std::span<Expr* const> order_by, Block* outer);
  void bind_values(const sql::Select& select, Block& block);
  void bind_items(const std::vector<sql::SelectItem>& items, Block& block);
  void bind_clause(const Expr* expr, Block& block, Clause clause);
  Output bind_key(const Expr& key, Block& block, Clause clause);
  const Output* output_named(const Expr& name, const Block& block);
  void bind_compound_order(const sql::Query& query, Block& result, std::span<Block* const> parts);
  std::string_view output_name(const Expr& expr) const;

  // bind_from.cpp
  void bind_from(const sql::Source& source, Block& block);
  Rowset bind_source(const sql::Source& source, Block& block);
  Rowset bind_join(const sql::Source& join, Block& block);
  void bind_late_conditions(const sql::Source* source, Block& block);
  Rowset merge_columns(const sql::Source& join, const Rowset& left, const Rowset& right, Block& block);
  Relation& bind_table(const sql::Source& source, Block& block);
  Relation* bind_common_table(const sql::Source& source, Block& block);
  Relation& bind_derived(const sql::Source& source, Block& block);
  Relation& bind_table_function(const sql::Source& source, Block& block);
  Relation& relation_of(const catalog::Table* table, const sql::Name& name);
  void take_outputs(Relation& relation, const Block& result, const std::vector<sql::Name>& names, Block& block);
  const catalog::Table* find_table(const sql::TableName& name);
  void report_unknown_table(const sql::TableName& name);
  bool may_be_unread(const sql::TableName& name);
  static Rowset rows_of(const Relation& relation);

  // bind_column.cpp
  void bind_column(const Expr& column, Block& block);
  Lookup find_field(const Expr& column, const Block& block, const Field*& found) const;
  bool names_relation(const Expr& column, const Relation& relation) const;
  bool bind_in_having(const Expr& column, Block& block);
  bool bind_alias(const Expr& column, Block& owner, const Block& from);
  bool bind_window_alias(const Expr& column, const Block& block);
  bool bind_implicit(const Expr& column, Block& block);
  void use(const Expr& expr, const Field& field, Block& owner);
  std::vector<const Field*> expand_star(const Expr& star, Block& block);
  void report_ambiguous(const Expr& column, const Block& block);
  void report_unknown_column(const Expr& column, const Block& block);
  std::string whereabouts(const Expr& column, const Block& block) const;

  // bind_expression.cpp
  int bind_expression(const Expr& expr, Block& block);
  void bind_scalar(const Expr& expr, Block& block);
  void bind_scalars(const std::vector<Expr*>& exprs, Block& block);
  void bind_comparison(const Expr& expr, Block& block);
  int bind_subquery(const Expr& expr, Block& block, const Field* compared = nullptr);
  void bind_match(const Expr& expr, Block& block);
  void expect_width(const Expr& expr, int width, int wanted);

  // bind_call.cpp
  void bind_call(const Expr& call, Block& block);
  bool resolve_function(const Expr& call);
  bool lists_functions() const;
  bool lacks_function(std::string_view name) const;
  void check_arguments(const Expr& call, int least, int most);
  void report_unknown_function(const Expr& call);
  void bind_aggregate(const Expr& call, Block& block);
  void bind_window_call(const Expr& call, Block& block);
  void bind_window(const sql::Window& window, Block& block);

  // grouping.cpp
  void learn_equalities(const Expr* condition, Block& block, const Rowset* nullable_side);
  void learn_keys(const Relation& relation, Block& block);
  void learn_derived(const Relation& relation, const Block& result, Block& block);
  std::unordered_set<const Field*> determined_fields(const Block& block) const;
  bool is_within(const Expr& whole, const Expr& column, const std::vector<Output>& keys, bool any_part) const;
  void check_grouping(Block& block);
  void check_distinct_order(const Block& block, std::span<Expr* const> order_by);

  // values.cpp
  bool is_date(const Expr& expr) const;
  void check_compared(const Expr& comparison, const Expr& subject, const Expr& value);
  void check_stored(const catalog::Column* column, const Expr& value);
  void check_enum(const catalog::Column& column, const Expr& value);
  void check_collation(const sql::Name& collation);
  void check_default(const sql::ColumnDefinition& column);
  void check_cast(const Expr& cast);
  void check_literal(const Expr& literal, const Block& block);

  // joins.cpp
  void warn_of_cross_joins(const sql::Source& from, const Block& block);
  void warn_of_unrelated_keys(sql::Span condition, const Field* left, const Field* right);
  void warn_of_outer_column(const Block& subquery);

  // bind_change.cpp
  Block& bind_statement(const sql::Statement& statement, Block* outer);
  void bind_insert(const sql::Statement& insert, Block& block);
  void bind_inserted(const sql::Statement& insert, const std::vector<const Field*>& targets, Block& block);
  void bind_upsert(const sql::Statement& insert, const std::vector<const Field*>& targets, Block& block);
  void bind_update_or_delete(const sql::Statement& statement, Block& block);
  std::vector<const Field*> bind_assignments(const std::vector<sql::Assignment>& assignments, const Rowset& targets,
                                             Block& block);
  const Field* field_named(const sql::Name& name, const Relation& relation);
  void check_not_reread(const Relation& target, const Block& block);

  // bind_definition.cpp
  void bind_create(const sql::Statement& create);
  void bind_view_or_rows(const sql::Statement& create, Relation& columns);
  void bind_alter(const sql::Statement& alter);
  void apply_changes(const sql::Statement& statement, catalog::Table& table);
  void check_change(const sql::TableChange& change, const sql::Statement& statement, const catalog::Table& table);
  void check_key(const sql::KeyDefinition& key, const catalog::Table& table);
  void rename_table(const catalog::Table& table, const sql::TableName& name);
  catalog::Table new_table(const sql::TableName& name);
  void bind_other(const sql::Statement& statement);
  void bind_maintenance(const sql::Statement& statement);
  void bind_unread(const sql::Statement& statement);

  std::string_view text_;
  sql::Dialect dialect_;
  Schema& schema_;
  Report& report_;

  std::deque<Block> blocks_;
  std::deque<Relation> relations_;
  std::deque<CommonTable> common_tables_;
  std::deque<std::string> made_names_;
  std::vector<Use> uses_;
  /// By the expression's id.
  std::vector<Meaning> meanings_;
  /// The block that each aggregate so far belongs to.
  std::vector<std::pair<const Expr*, const Block*>> aggregates_;
  std::vector<std::string_view> lambda_parameters_;
  /// The tables that subqueries read straight, without a derived table between.
  std::vector<std::pair<const Relation*, const Block*>> direct_reads_;
  /// The table of an INSERT whose ON DUPLICATE KEY UPDATE is being bound.
  const Relation* upserted_ = nullptr;
  int derived_depth_ = 0;
  /// The next SELECT is that of an EXISTS.
  bool in_exists_ = false;
  /// The common tables that the body being bound has named.
  std::vector<CommonTable*> needed_;
  /// Columns offered so far, which stars and long chains of tables multiply.
  size_t work_ = 0;
};

/// Thrown inside the binder when a statement would take too long to check.
struct PastLimit {
  std::string reason;
};
/// The items of a select list, GROUP BY, ORDER BY or WITH are compared with one another.
inline constexpr size_t kMaxListItems = 5000;
inline constexpr size_t kMaxColumns = 2'000'000;

}  // namespace querent::check
