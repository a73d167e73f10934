#include "sql/parser.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

Level below(Level level) { return static_cast<Level>(static_cast<int>(level) - 1); }

}  // namespace

Expr* Parser::node(ExprKind kind, size_t start, std::vector<Expr*> args) {
  Expr& expr = tree_.exprs.emplace_back();
  expr.id = tree_.exprs.size() - 1;
  expr.kind = kind;
  expr.span.offset = start;
  expr.args = std::move(args);
  return finish(&expr);
}

Expr* Parser::operation(std::string_view name, size_t start, std::vector<Expr*> args) {
  Expr* expr = node(ExprKind::operation, start, std::move(args));
  expr->name.text = name;
  return expr;
}

/// Ends the node at the last token taken, and bounds the stack that a walk over it needs.
Expr* Parser::finish(Expr* expr) {
  expr->span = since(expr->span.offset);
  const auto stand_on = [expr](const std::vector<Expr*>& parts) {
    for (const Expr* part : parts) expr->height = std::max(expr->height, part->height + 1);
  };
  stand_on(expr->args);
  stand_on(expr->extras);
  if (expr->window != nullptr) {
    for (const auto* parts : {&expr->window->partition_by, &expr->window->order_by, &expr->window->bounds})
      stand_on(*parts);
  }
  tallest_ = std::max(tallest_, expr->height);
  check_chain(expr->height);
  return expr;
}

/// Reads operators that bind more tightly than `floor`.
Expr* Parser::expression(Level floor) {
  const Nested nested(*this);
  Expr* left = prefix(floor);
  // MySQL's grammar is layered: what a loose operator made is no operand for a tighter one.
  Level ceiling = Level::postfix;
  for (Level level = operator_level(); level > floor; level = operator_level()) {
    require(level <= ceiling);
    const bool tests_truth = at("is") && !at("is", "null") && !at("is", "not", "null");
    left = infix(left, level);
    if (dialect_.mysql && level <= Level::predicate) {
      ceiling = !dialect_.mariadb && (level == Level::predicate || tests_truth) ? below(level) : level;
    }
  }
  return left;
}

std::vector<Expr*> Parser::expressions() {
  std::vector<Expr*> list;
  each([&] { list.push_back(expression()); });
  return list;
}

Level Parser::operator_level() const {
  if (peek().kind == TokenKind::symbol) return symbol_level(peek().text);
  if (peek().kind != TokenKind::word) return Level::none;
  // To PostgreSQL, an operator's word at the end of a select item is an alias.
  if (dialect_.postgres && at_last_word_of_item() && peek().is_any("and or in between like ilike")) return Level::none;
  if (at("and")) return Level::both;
  if (at("or")) return Level::either;
  if (at("is")) return Level::comparison;
  if (at("collate")) return Level::postfix;
  const Token& word = peek(at("not") ? 1 : 0);
  if (word.is("in") || word.is("like") || word.is("between")) return Level::predicate;
  if (dialect_.mysql) {
    if (word.is("regexp") || word.is("rlike") || at("sounds", "like")) return Level::predicate;
    if (at("member") && !dialect_.mariadb && peek(1).is_any("of (")) return Level::predicate;
    if (at("div") || at("mod")) return Level::product;
    return at("xor") ? Level::exclusive : Level::none;
  }
  if (at("isnull") || at("notnull") || (!dialect_.postgres && at("not", "null"))) return Level::comparison;
  if (dialect_.sqlite) return word.is_any("glob regexp match") ? Level::predicate : Level::none;
  if (word.is_any("ilike similar overlaps") || (dialect_.duckdb && word.is("glob"))) return Level::predicate;
  if (at("operator", "(")) return Level::bit_or;
  return at("at", "time", "zone") ? Level::concatenation : Level::none;
}

Level Parser::symbol_level(std::string_view symbol) const {
  if (symbol.size() == 1) {
    switch (symbol[0]) {
      case '=':
      case '<':
      case '>': return Level::comparison;
      case '+':
      case '-': return Level::sum;
      case '*':
      case '/':
      case '%': return Level::product;
      case '|': return Level::bit_or;
      case '&': return Level::bit_and;
      case '^': return dialect_.sqlite ? Level::none : Level::power;
      case '[':
      case '.': return dialect_.postgres_like ? Level::postfix : Level::none;
      case '~':
      case '#':
      case '?':
      case '@': return dialect_.postgres_like ? Level::bit_or : Level::none;
      default: return Level::none;
    }
  }
  if (among(symbol, "<= >= <> !=") || symbol == (dialect_.mysql ? "<=>" : "==")) return Level::comparison;
  if (dialect_.postgres_like) {
    if (symbol == "::") return Level::postfix;
    if (dialect_.duckdb && symbol == "->") return Level::assignment;
    return among(symbol, ":= =>") ? Level::none : Level::bit_or;
  }
  if (symbol == "||") return dialect_.pipes_concatenate ? Level::concatenation : Level::either;
  if (among(symbol, "<< >>")) return Level::shift;
  if (among(symbol, "-> ->>"))
    return dialect_.sqlite ? Level::concatenation : dialect_.mariadb ? Level::none : Level::postfix;
  return dialect_.mysql && symbol == "&&" ? Level::both : Level::none;
}

Expr* Parser::infix(Expr* left, Level level) {
  const size_t start = left->span.offset;
  switch (level) {
    case Level::either:
    case Level::exclusive:
    case Level::both: return logical(left, level);
    case Level::comparison: return peek().kind == TokenKind::word ? is_test(left) : comparison(left);
    case Level::predicate: return predicate(left);
    case Level::postfix: return postfix(left);
    default: break;
  }
  if (accept("at", "time", "zone")) return operation("timezone", start, {left, expression(level)});
  const std::string_view sign = take().text;
  if (level == Level::assignment) {
    // DuckDB's arrow makes a lambda or reaches into JSON.
    Expr* right = expression(level);
    const bool is_path =
        right->kind == ExprKind::string || right->kind == ExprKind::number || left->kind == ExprKind::operation;
    return is_path ? operation(sign, start, {left, right}) : node(ExprKind::lambda, start, {left, right});
  }
  if (iequals(sign, "operator")) skip_parentheses();
  const bool adds_interval = dialect_.mysql && level == Level::sum && at("interval");
  return operation(sign, start, {left, adds_interval ? interval() : expression(level)});
}

/// One flat node, so that a chain of any length costs no stack.
Expr* Parser::logical(Expr* left, Level level) {
  const std::string_view sign = peek().text;
  std::vector<Expr*> args{left};
  while (operator_level() == level) {
    take();
    args.push_back(expression(level));
  }
  Expr* expr = operation(sign, left->span.offset, std::move(args));
  if (level == Level::both) expr->kind = ExprKind::conjunction;
  return expr;
}

Expr* Parser::comparison(Expr* left) {
  const Name sign = name_of(take());
  const size_t start = left->span.offset;
  Expr* expr = nullptr;
  if (!dialect_.sqlite && peek().is_any("any some all") && peek(1).is("(")) {
    require(sign.text != "<=>" || dialect_.mariadb);
    take();
    if (!dialect_.mysql && !at_query_in_parentheses()) return operation("any", start, {left, parenthesized()});
    expr = subquery(ExprKind::comparison, start, {left});
  } else {
    expr = node(ExprKind::comparison, start, {left, expression(Level::comparison)});
    if (dialect_.postgres && peek().is_any("= < > <= >= <> !=")) unexpected();
  }
  expr->name = sign;
  return expr;
}

Expr* Parser::is_test(Expr* left) {
  const size_t start = left->span.offset;
  if (!accept("is")) {
    accept("not");
    take();
    return operation("is null", start, {left});
  }
  const bool negated = accept("not");
  if (!dialect_.mysql && (accept("distinct", "from") || (dialect_.sqlite && !at("null")))) {
    Expr* expr = node(ExprKind::comparison, start, {left, expression(Level::comparison)});
    expr->name.text = "is";
    return expr;
  }
  if (accept("null")) return operation(negated ? "is not null" : "is null", start, {left});
  if (!(dialect_.postgres && accept_any("document normalized json"))) expect_any("null true false unknown");
  return operation("is", start, {left});
}

Expr* Parser::predicate(Expr* left) {
  const size_t start = left->span.offset;
  const bool negated = accept("not");
  const Token& word = take();
  if (word.is("in")) {
    Expr* expr = in_list(left);
    expr->name.text = negated ? "not in" : "in";
    return expr;
  }
  std::vector<Expr*> args{left};
  if (word.is("between")) {
    if (dialect_.postgres_like) accept_any("symmetric asymmetric");
    args.push_back(expression(dialect_.mysql_since(0) ? Level::predicate
                              : dialect_.mysql        ? Level::comparison
                                                      : Level::negation));
    expect("and");
    args.push_back(expression(Level::comparison));
  } else if (word.is("member")) {
    accept("of");
    args.push_back(parenthesized());
  } else {
    if (word.is("sounds")) expect("like");
    if (word.is("similar") && !accept("to") && negated) unexpected("TO");
    const bool quantified = dialect_.postgres_like && accept_any("any some all");
    const Level floor = word.is("like") && dialect_.mysql_since(0) ? Level::power : Level::predicate;
    args.push_back(quantified ? parenthesized() : expression(floor));
    if (!word.is_any("regexp rlike sounds") && accept("escape")) args.push_back(expression(floor));
  }
  Expr* expr = operation(word.text, start, std::move(args));
  expr->distinct = negated;
  return expr;
}

Expr* Parser::in_list(Expr* left) {
  const size_t start = left->span.offset;
  if (at_query_in_parentheses()) return subquery(ExprKind::in, start, {left});
  if (dialect_.duckdb && !at("(")) return operation("in", start, {left, expression(Level::predicate)});
  if (dialect_.sqlite && at_name()) {
    Query& table = tree_.queries.emplace_back();
    table.select = &tree_.selects.emplace_back();
    table.select->items.push_back({node(ExprKind::star, peek().offset)});
    table.select->from = source();
    Expr* expr = node(ExprKind::in, start, {left});
    expr->query = &table;
    return expr;
  }
  std::vector<Expr*> args{left};
  expect("(");
  if (!(dialect_.sqlite && at(")"))) each([&] { args.push_back(expression()); });
  expect(")");
  return node(ExprKind::in, start, std::move(args));
}

Expr* Parser::postfix(Expr* left) {
  const size_t start = left->span.offset;
  if (dialect_.mysql && !at("collate")) require(left->kind == ExprKind::column);
  const Token& sign = take();
  std::vector<Expr*> args{left};
  Name detail;
  if (sign.is("::")) {
    detail = cast_type();
  } else if (sign.is("collate")) {
    do {
      detail = at("binary") || at("default") ? any_name() : name_or_string();
    } while (dialect_.postgres_like && accept("."));
  } else if (sign.is("[")) {
    do {
      if (!peek().is_any(": ]")) args.push_back(expression());
    } while (accept(":"));
    expect("]");
  } else if (sign.is(".")) {
    detail = at("*") ? name_of(take()) : any_name();
    if (dialect_.duckdb && at("(")) {
      Expr* method = call({}, detail);
      method->args.insert(method->args.begin(), left);
      method->span.offset = start;
      return finish(method);
    }
  } else {
    detail = name_of(expect(TokenKind::string, "a JSON path in quotes"));
  }
  Expr* expr = operation(sign.is("::") ? "cast" : sign.text, start, std::move(args));
  expr->table = detail;
  return expr;
}

Expr* Parser::prefix(Level floor) {
  const Token& token = peek();
  if (token.is("not")) {
    const Level level = dialect_.high_not_precedence ? Level::prefix : Level::negation;
    require(!dialect_.mysql || floor <= level);
    take();
    return operation("not", token.offset, {expression(level)});
  }
  const bool is_sign =
      token.kind == TokenKind::symbol && token.is_any(dialect_.mysql    ? "- + ~ !"
                                                      : dialect_.sqlite ? "- + ~"
                                                                        : "- + ~ @ |/ ||/ !! @@ @-@ #");
  if (!is_sign && !(dialect_.mysql && token.is("binary"))) return operand();
  take();
  Expr* inner = expression(Level::prefix);
  return token.is("+") && dialect_.mysql ? inner : operation(token.text, token.offset, {inner});
}

}  // namespace querent::sql
