#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"
#include "sql/dialect.h"

namespace querent::sql {

/// Parentheses, calls and subqueries inside one another.
inline constexpr int kMaxNesting = 200;
/// Operators or joins that each take the last one's result. Lists, AND, OR and UNION may be of any length.
inline constexpr int kMaxChain = 1000;
inline constexpr size_t kMaxTokens = 4'000'000;

struct SyntaxError {
  Span span;
  std::string message;
  /// The fault may be ours: the text is past a limit, or in a corner of the grammar that is not covered.
  bool uncertain = false;
};

/// What the statement does besides reading, anywhere in it.
struct SideEffects {
  bool locks_rows = false;
  bool sets_variables = false;
  bool writes_file = false;
  bool reads_file = false;
  bool creates_table = false;
  bool changes_rows = false;
  bool advances_sequence = false;
  /// It holds an executable comment that this server should skip, but another would run.
  bool hides_code = false;
};

/// A parsed statement. It owns its nodes, and points into the text that it was parsed from.
struct Tree {
  Tree() = default;
  Tree(Tree&&) = default;
  Tree& operator=(Tree&&) = default;

  /// Null after an error.
  const Statement* statement = nullptr;
  std::optional<SyntaxError> error;
  SideEffects effects;

  // Flat, so that freeing a deep tree takes no stack.
  std::deque<Expr> exprs;
  std::deque<Source> sources;
  std::deque<Select> selects;
  std::deque<Query> queries;
  std::deque<Window> windows;
  std::deque<Statement> statements;
  std::deque<std::string> texts;
};

/// Parses one statement. Semicolons may follow it, but no second statement.
Tree parse(std::string_view text, const Dialect& dialect);

}  // namespace querent::sql
