#include <utility>

#include "sql/builtins.h"
#include "sql/parser.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

bool is_bare_function(std::string_view word, const Dialect& dialect) {
  if (among(word, "current_date current_time current_timestamp")) return true;
  if (dialect.sqlite) return false;
  if (among(word, "localtime localtimestamp current_user")) return true;
  if (dialect.mysql)
    return among(word, "utc_date utc_time utc_timestamp") || (dialect.mariadb && iequals(word, "current_role"));
  return among(word, "current_role current_catalog current_schema session_user") ||
         (dialect.postgres && iequals(word, "user"));
}

}  // namespace

Expr* Parser::operand() {
  switch (peek().kind) {
    case TokenKind::number: return literal(ExprKind::number);
    case TokenKind::string: return dialect_.sqlite && peek(1).is(".") ? reference() : literal(ExprKind::string);
    case TokenKind::parameter: return literal(ExprKind::constant);
    case TokenKind::variable: return variable();
    case TokenKind::quoted_name: return reference();
    case TokenKind::word:
      if (Expr* special = keyword_operand()) return special;
      return reference();
    default: break;
  }
  if (at("(")) return parenthesized();
  if (dialect_.duckdb && at("*")) return star(peek().offset);
  if (dialect_.duckdb && (at("[") || at("{"))) return collection(at("[") ? "]" : "}");
  if (!dialect_.mysql || !accept("{")) unexpected("an expression");
  name();
  Expr* escaped = expression();
  expect("}");
  return escaped;
}

Expr* Parser::literal(ExprKind kind) {
  const Token& token = take();
  const auto continues = [&] {
    if (peek().kind != TokenKind::string) return false;
    return dialect_.mysql ||
           (dialect_.postgres_like &&
            text_.substr(last_end(), peek().offset - last_end()).find('\n') != std::string_view::npos);
  };
  Name value = name_of(token);
  if (kind == ExprKind::string && continues()) {
    std::string& joined = tree_.texts.emplace_back(value.text);
    while (continues()) joined += unquote(take(), dialect_);
    value.text = joined;
  }
  Expr* expr = node(kind, token.offset);
  expr->name = value;
  return expr;
}

Expr* Parser::variable() {
  Expr* target = literal(ExprKind::constant);
  if (!accept(":=")) return target;
  tree_.effects.sets_variables = true;
  return operation(":=", target->span.offset, {target, expression()});
}

Expr* Parser::parenthesized() {
  const size_t start = peek().offset;
  if (at_query_in_parentheses()) return subquery(ExprKind::subquery, start);
  expect("(");
  std::vector<Expr*> items = expressions();
  expect(")");
  if (items.size() > 1) return node(ExprKind::row, start, std::move(items));
  items.front()->span = since(start);
  return items.front();
}

Expr* Parser::subquery(ExprKind kind, size_t start, std::vector<Expr*> args) {
  const int outside = std::exchange(tallest_, 0);
  Query* inner = query_in_parentheses();
  const int height = std::exchange(tallest_, outside) + 1;
  Expr* expr = node(kind, start, std::move(args));
  expr->query = inner;
  expr->height = std::max(expr->height, height);
  return finish(expr);
}

/// An array or list in brackets, or a struct or map in braces.
Expr* Parser::collection(std::string_view close) {
  const Nested nested(*this);
  const size_t start = take().offset;
  std::vector<Expr*> items;
  if (!at(close)) {
    each([&] {
      if (close == "}") {
        take();
        expect(":");
      }
      items.push_back(dialect_.postgres && at("[") ? collection("]") : expression());
    });
  }
  if (dialect_.duckdb && items.size() == 1 && accept("for")) {
    Expr* parameter = reference();
    expect("in");
    Expr* list = expression();
    if (accept("if")) items.push_back(expression());
    items = {list, node(ExprKind::lambda, start, {parameter, operation("array", start, items)})};
  }
  expect(close);
  return operation("array", start, std::move(items));
}

/// Null where the word starts a name or an ordinary call.
Expr* Parser::keyword_operand() {
  const size_t start = peek().offset;
  if (peek(1).is(".")) return nullptr;
  if (at("null")) return literal(ExprKind::null);
  if (at("true") || at("false")) return literal(ExprKind::constant);
  if (at("case")) return case_expression();
  if (accept("exists")) return subquery(ExprKind::exists, start);
  if (at("interval") && !dialect_.sqlite) return leading_interval();
  if (dialect_.mysql && at("match")) return match_against();
  if (dialect_.mariadb && (at("next", "value", "for") || at("previous", "value", "for"))) {
    tree_.effects.advances_sequence |= at("next");
    next_ += 3;
    table_name();
    return node(ExprKind::constant, start);
  }
  if ((dialect_.postgres_like && at("array")) || (dialect_.duckdb && at("map", "{"))) {
    take();
    if (at("(")) return subquery(ExprKind::exists, start);
    require(at("[") || at("{"));
    return collection(at("[") ? "]" : "}");
  }
  if (dialect_.duckdb && accept("lambda")) {
    std::vector<Expr*> parameters;
    each([&] { parameters.push_back(reference()); });
    expect(":");
    return node(ExprKind::lambda, start, {node(ExprKind::row, start, std::move(parameters)), expression()});
  }
  if (!peek(1).is("(")) return is_bare_function(peek().text, dialect_) ? literal(ExprKind::constant) : typed_literal();
  if (at("cast") || (dialect_.duckdb && at("try_cast")) || (dialect_.mysql && at("convert"))) return cast();
  if (dialect_.sqlite || !accept("row")) return nullptr;
  expect("(");
  std::vector<Expr*> items = expressions();
  require(!dialect_.mysql || items.size() > 1);
  expect(")");
  return node(ExprKind::row, start, std::move(items));
}

/// DATE '2024-01-31', _utf8mb4'x' and their like, or null.
Expr* Parser::typed_literal() {
  const Token& type = peek();
  if (dialect_.postgres_like && at("double", "precision") && peek(2).kind == TokenKind::string) {
    next_ += 2;
    return literal(ExprKind::constant);
  }
  if (dialect_.mysql && type.text.starts_with('_') && is_character_set(type.text.substr(1))) {
    take();
    require(peek().kind == TokenKind::string || peek().kind == TokenKind::number);
    return operand();
  }
  const bool has_zone =
      dialect_.postgres_like && type.is_any("time timestamp") && peek(1).is_any("with without") && peek(2).is("time");
  if (!has_zone && (peek(1).kind != TokenKind::string || dialect_.sqlite)) return nullptr;
  if (dialect_.mysql ? !type.is_any("date time timestamp") : !at_name()) return nullptr;
  next_ += has_zone ? 4 : 1;
  const Name value = name_of(expect(TokenKind::string, "a string"));
  Expr* expr = node(ExprKind::constant, type.offset);
  expr->name = value;
  expr->table = name_of(type);
  return expr;
}

Expr* Parser::case_expression() {
  const size_t start = take().offset;
  std::vector<Expr*> args;
  if (!at("when")) args.push_back(expression());
  do {
    expect("when");
    args.push_back(expression());
    expect("then");
    args.push_back(expression());
  } while (at("when"));
  if (accept("else")) args.push_back(expression());
  expect("end");
  return operation("case", start, std::move(args));
}

/// MySQL's INTERVAL 1 DAY, or its function of that name.
Expr* Parser::interval() {
  const size_t start = take().offset;
  const bool listed = at("(");
  Expr* amount = expression();
  if (listed && amount->kind == ExprKind::row) return operation("interval()", start, amount->args);
  const Name unit = name_of(peek());
  if (!accept_any(kMysqlMixedUnits)) expect_any(kMysqlTimeUnits);
  Expr* expr = operation("interval", start, {amount});
  expr->table = unit;
  return expr;
}

Expr* Parser::leading_interval() {
  const size_t start = peek().offset;
  if (dialect_.mysql) {
    Expr* amount = interval();
    if (amount->name.text == "interval()") return amount;
    if (!accept("+")) reject(amount->span, "An INTERVAL can only be added to a date or subtracted from one");
    return operation("+", start, {amount, expression(Level::sum)});
  }
  const bool is_unquoted = dialect_.duckdb && (peek(1).kind == TokenKind::number || peek(1).is("("));
  if (peek(1).kind != TokenKind::string && !is_unquoted) return nullptr;
  take();
  Expr* amount = operand();
  interval_fields();
  return operation("interval", start, {amount});
}

Expr* Parser::match_against() {
  Expr* expr = node(ExprKind::match, take().offset);
  const bool enclosed = accept("(");
  each([&] { expr->args.push_back(reference()); });
  if (enclosed) expect(")");
  expect("against");
  expect("(");
  expr->extras.push_back(expression(Level::predicate));
  if (!accept("in", "boolean", "mode")) {
    accept("in", "natural", "language", "mode");
    accept("with", "query", "expansion");
  }
  expect(")");
  return finish(expr);
}

/// A column, a qualified star or a call.
Expr* Parser::reference() {
  const size_t start = peek().offset;
  if (at_call()) return call({}, name_of(take()));
  if (peek().kind == TokenKind::word && !at_name()) unexpected("an expression");
  Name schema;
  Name table;
  Name column = name();
  for (int dots = dialect_.postgres_like ? 3 : 2; dots > 0 && accept("."); --dots) {
    if (dialect_.duckdb && !schema.empty()) {
      --next_;
      break;
    }
    schema = table;
    table = column;
    if (at("*")) {
      Expr* all = star(start);
      all->schema = schema;
      all->table = table;
      return all;
    }
    column = any_name();
  }
  if (at("(") && !dialect_.sqlite && (schema.empty() || !dialect_.mysql)) return call(table, column);
  Expr* expr = node(ExprKind::column, start);
  expr->schema = schema;
  expr->table = table;
  expr->name = column;
  return expr;
}

Expr* Parser::star(size_t start) {
  expect("*");
  Expr* expr = node(ExprKind::star, start);
  while (dialect_.duckdb && peek().is_any("exclude replace rename")) {
    expr->starred = true;
    take();
    const bool listed = accept("(");
    do {
      expr->extras.push_back(expression());
      alias(false);
    } while (listed && accept(","));
    if (listed) expect(")");
  }
  return finish(expr);
}

}  // namespace querent::sql
