#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"
#include "sql/parse.h"

namespace querent::sql {

/// How tightly an operator binds.
enum class Level {
  none,
  assignment,
  either,
  exclusive,
  both,
  negation,
  comparison,
  predicate,
  bit_or,
  bit_and,
  shift,
  sum,
  product,
  power,
  concatenation,
  prefix,
  postfix
};

/// The recursive descent behind `parse`. An error is thrown as a SyntaxError, which `parse` catches.
class Parser {
 public:
  Parser(std::string_view text, const Dialect& dialect, Tree& tree) : text_(text), dialect_(dialect), tree_(tree) {}

  const Statement* whole_text();

 private:
  /// Counts one level of recursion while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    ~Nested() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  // parser.cpp: tokens and names
  void read_tokens();
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& take();
  bool at_end() const { return peek().kind == TokenKind::end || at(";"); }
  template <typename... Words>
  bool at(const Words&... words) const {
    size_t ahead = 0;
    return (peek(ahead++).is(words) && ...);
  }
  template <typename... Words>
  bool accept(const Words&... words) {
    if (!at(words...)) return false;
    next_ += sizeof...(words);
    return true;
  }
  bool accept_any(std::string_view list);
  void expect(std::string_view word);
  void expect_any(std::string_view list);
  const Token& expect(TokenKind kind, std::string_view what);
  /// A list of one or more, separated by commas.
  template <typename Read>
  void each(Read read) {
    do {
      read();
    } while (accept(",") && !(dialect_.duckdb &&
                              (at_end() || peek().is_any(") ] } from where group having order limit qualify union"))));
  }
  [[noreturn]] void unexpected(std::string_view wanted = {}) const;
  [[noreturn]] void reject(Span span, std::string message) const;
  void require(bool allowed) const;
  void check_chain(int height) const;
  size_t last_end() const { return next_ == 0 ? 0 : tokens_[next_ - 1].end(); }
  Span since(size_t offset) const { return {offset, std::max(last_end(), offset) - offset}; }
  void skip_parentheses();
  void skip_rest(Statement& statement);
  bool at_name(size_t ahead = 0) const;
  bool at_query_in_parentheses() const;
  Name name_of(const Token& token);
  Name name();
  Name any_name();
  Name name_or_string();
  std::vector<Name> names_in_parentheses();
  TableName table_name();
  bool at_last_word_of_item() const;
  Name alias(bool of_table);

  // parse_expression.cpp
  Expr* node(ExprKind kind, size_t start, std::vector<Expr*> args = {});
  Expr* operation(std::string_view name, size_t start, std::vector<Expr*> args);
  Expr* finish(Expr* expr);
  Expr* expression(Level floor = Level::none);
  std::vector<Expr*> expressions();
  Level operator_level() const;
  Level symbol_level(std::string_view symbol) const;
  Expr* infix(Expr* left, Level level);
  Expr* logical(Expr* left, Level level);
  Expr* comparison(Expr* left);
  Expr* is_test(Expr* left);
  Expr* predicate(Expr* left);
  Expr* in_list(Expr* left);
  Expr* postfix(Expr* left);
  Expr* prefix(Level floor);

  // parse_operand.cpp
  Expr* operand();
  Expr* literal(ExprKind kind);
  Expr* variable();
  Expr* parenthesized();
  Expr* subquery(ExprKind kind, size_t start, std::vector<Expr*> args = {});
  Expr* collection(std::string_view close);
  Expr* keyword_operand();
  Expr* typed_literal();
  Expr* case_expression();
  Expr* interval();
  Expr* leading_interval();
  Expr* match_against();
  Expr* reference();
  Expr* star(size_t start);

  // parse_call.cpp
  bool at_call() const;
  Expr* call(Name schema, Name function);
  bool special_arguments(Expr& call);
  bool mysql_arguments(Expr& call);
  void trim_arguments(Expr& call);
  void arguments(Expr& call);
  Expr* argument();
  void call_suffixes(Expr& call);
  Expr* cast();
  Window* window_specification();
  void frame(Window& window);
  int frame_bound(Window& window);

  // parse_type.cpp
  Name cast_type();
  void mysql_cast_type();
  std::string column_type();
  void mysql_column_type();
  void standard_type();
  void type_length(int most_numbers);
  void character_set();
  void interval_fields();

  // parse_query.cpp
  With with_clause();
  Query* query();
  Query* query_after(With with, size_t start);
  Query* query_in_parentheses();
  bool set_operator(Query& query);
  Query* query_operand();
  Select* select();
  void select_options(Select& select);
  std::vector<SelectItem> select_items();
  void group_by(Select& select);
  void grouping_element(Select& select);
  Select* values(bool of_insert);
  Expr* values_row(bool of_insert);
  std::vector<Expr*> order_by();
  void limit(Query& query);
  Expr* row_count();
  void locking(Query& query);
  void into();
  void sample();

  // parse_from.cpp
  Source* from_list();
  Source* joined();
  Source* join(Source* left);
  Source* join_of(JoinKind kind, Source* left, Source* right);
  Source* source();
  Source* named_table();
  void table_function(Source& source);
  void json_table_columns(Source& source);
  void source_alias(Source& source);
  void table_suffixes(Source& source);

  // parse_statement.cpp
  Statement* statement();
  bool at_query() const;
  void insert(Statement& statement);
  void insert_rows(Statement& statement);
  void upsert(Statement& statement);
  void update(Statement& statement);
  void erase(Statement& statement);
  void change_tail(Statement& statement);
  std::vector<Assignment> assignments();
  Expr* value_or_default();
  void explain(Statement& statement);
  void show(Statement& statement);
  bool show_list(Statement& statement);
  void other(Statement& statement);
  void maintenance(Statement& statement);
  void set_variables(Statement& statement);

  // parse_definition.cpp
  void create(Statement& statement);
  void create_table(Statement& statement);
  void create_view(Statement& statement);
  void create_index(Statement& statement, KeyKind kind);
  void create_function(Statement& statement);
  bool table_option(Statement& statement);
  void alter(Statement& statement);
  void alteration(Statement& statement);
  bool whole_table_alteration();
  void drop(Statement& statement);
  void rename(Statement& statement);
  bool condition();

  // parse_table_element.cpp
  void table_element(Statement& statement);
  void column_definition(Statement& statement, TableChange change);
  bool column_attribute(ColumnDefinition& column);
  Expr* mysql_default();
  bool column_constraint(Statement& statement, const Name& column);
  KeyDefinition key_definition();
  void key_parts(KeyDefinition& key);
  void key_options();
  void references(KeyDefinition& key);

  std::string_view text_;
  Dialect dialect_;
  Tree& tree_;
  std::vector<Token> tokens_;
  /// For each opening parenthesis, the index of the token that closes it.
  std::vector<size_t> closers_;
  size_t next_ = 0;
  int nesting_ = 0;
  /// The height of the tallest thing in the query that is being read.
  int tallest_ = 0;
  int query_depth_ = 0;
  /// The grammar of what is being read is not covered in full.
  bool uncertain_ = false;
};

inline constexpr std::string_view kMysqlTimeUnits =
    "microsecond second minute hour day week month quarter year sql_tsi_second sql_tsi_minute sql_tsi_hour sql_tsi_day "
    "sql_tsi_week sql_tsi_month sql_tsi_quarter sql_tsi_year";
inline constexpr std::string_view kMysqlMixedUnits =
    "second_microsecond minute_microsecond minute_second hour_microsecond hour_second hour_minute day_microsecond "
    "day_second day_minute day_hour year_month";

}  // namespace querent::sql
