#include "sql/builtins.h"
#include "sql/parser.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

/// MySQL takes these for its own functions only where the parenthesis follows at once.
constexpr std::string_view kSpaceSensitive =
    "adddate bit_and bit_or bit_xor cast count curdate curtime date_add date_sub extract group_concat json_arrayagg "
    "json_objectagg max mid min now position std stddev stddev_pop stddev_samp subdate substr "
    "substring sum sysdate trim variance var_pop var_samp";

void reject_blank(const Name& function, const Token& parenthesis, const Dialect& dialect) {
  if (dialect.ignore_space || parenthesis.offset == function.span.end() || !among(function.text, kSpaceSensitive))
    return;
  throw SyntaxError{function.span, "No blank may stand between " + upper(function.text) + " and its parenthesis"};
}

}  // namespace

bool Parser::at_call() const {
  if (!peek(1).is("(")) return false;
  if (at_name()) return true;
  if (peek().kind != TokenKind::word) return false;
  if (dialect_.mysql) return builtin_function(peek().text, dialect_).has_value();
  return dialect_.postgres_like &&
         peek().is_any("left right current_schema current_time current_timestamp localtime localtimestamp glob");
}

Expr* Parser::call(Name schema, Name function) {
  const bool is_keyword = schema.empty() && function.quote == 0;
  if (is_keyword) reject_blank(function, peek(), dialect_);
  Expr* expr = node(ExprKind::call, (schema.empty() ? function : schema).span.offset);
  expr->schema = schema;
  expr->name = function;
  expect("(");
  expr->special = is_keyword && !dialect_.sqlite && special_arguments(*expr);
  if (!expr->special) arguments(*expr);
  expect(")");
  call_suffixes(*expr);
  return finish(expr);
}

/// Reads the arguments of a function that has a syntax of its own, and says whether this is one.
bool Parser::special_arguments(Expr& call) {
  const std::string_view function = call.name.text;
  const auto add = [&](Level floor = Level::none) { call.args.push_back(expression(floor)); };
  if (iequals(function, "extract")) {
    call.table = name_of(peek());
    if (!dialect_.mysql) {
      name_or_string();
    } else if (!accept_any(kMysqlMixedUnits)) {
      expect_any(kMysqlTimeUnits);
    }
    expect("from");
    add();
  } else if (iequals(function, "position")) {
    add(Level::predicate);
    expect("in");
    add();
  } else if (iequals(function, "trim")) {
    trim_arguments(call);
  } else if (among(function, dialect_.mysql ? "substring substr mid" : "substring overlay")) {
    add();
    if (!peek().is_any(dialect_.mysql ? "from" : "from for placing")) return false;
    take();
    do {
      add();
    } while (dialect_.mysql ? call.args.size() == 2 && accept("for") : accept_any("from for"));
  } else {
    uncertain_ |= dialect_.postgres &&
                  (function.starts_with("xml") || function.starts_with("json_") || among(function, "normalize treat"));
    return dialect_.mysql && mysql_arguments(call);
  }
  return true;
}

bool Parser::mysql_arguments(Expr& call) {
  const std::string_view function = call.name.text;
  const auto add = [&] { call.args.push_back(expression()); };
  if (among(function, "date_add date_sub adddate subdate")) {
    add();
    expect(",");
    if (!at("interval") && among(function, "date_add date_sub")) unexpected("INTERVAL");
    call.args.push_back(at("interval") ? interval() : expression());
  } else if (among(function, "timestampadd timestampdiff get_format")) {
    const bool is_format = iequals(function, "get_format");
    call.table = name_of(peek());
    expect_any(is_format ? "date time datetime timestamp" : kMysqlTimeUnits);
    for (int left = is_format ? 1 : 2; left > 0; --left) {
      expect(",");
      add();
    }
  } else if (iequals(function, "char")) {
    call.args = expressions();
    if (accept("using")) any_name();
  } else if (among(function, "weight_string column_get column_create column_add")) {
    each([&] {
      add();
      if (accept("as")) column_type();
    });
  } else if (iequals(function, "json_value") && !dialect_.mariadb) {
    add();
    expect(",");
    add();
    if (accept("returning")) cast_type();
    while (accept_any("null error") || (accept("default") && expression() != nullptr)) {
      expect("on");
      expect_any("empty error");
    }
  } else if (dialect_.mariadb && among(function, "nextval lastval setval")) {
    table_name();
    if (accept(",")) call.args = expressions();
  } else {
    return false;
  }
  return true;
}

void Parser::trim_arguments(Expr& call) {
  const bool has_side = peek().is_any("both leading trailing");
  if (has_side) call.table = name_of(take());
  if (!at("from") || (dialect_.mysql && !has_side)) call.args.push_back(expression());
  if (accept("from") || (!dialect_.mysql && accept(","))) {
    call.args.push_back(expression());
  } else if (has_side && dialect_.mysql) {
    unexpected("FROM");
  }
}

void Parser::arguments(Expr& call) {
  if (!call.args.empty()) {
    while (accept(",")) call.args.push_back(expression());
    return;
  }
  const std::string_view function = call.name.text;
  const bool any_form = !dialect_.mysql;
  const bool lists =
      dialect_.mysql && (iequals(function, "group_concat") || (dialect_.mariadb && iequals(function, "json_arrayagg")));
  if (at("distinct")) {
    require(any_form || lists || among(function, "count sum avg min max st_collect"));
    call.distinct = accept("distinct");
  } else if (at("all") && (any_form || (!lists && is_builtin_aggregate(function, dialect_)))) {
    take();
  }
  if (at("*", ")") && !call.distinct && (any_form || iequals(function, "count")) &&
      (!dialect_.duckdb || iequals(function, "count"))) {
    call.starred = accept("*");
    return;
  }
  if (!at(")") || call.distinct) each([&] { call.args.push_back(argument()); });
  if (dialect_.duckdb && peek(1).is("nulls") && accept_any("ignore respect")) take();
  if (at("order") && (lists || dialect_.postgres_like || (dialect_.sqlite && dialect_.version >= 34400)))
    call.extras = order_by();
  if (lists && accept("separator")) {
    // 0x0a and x'0a' are strings here.
    const bool is_binary = peek().kind == TokenKind::number && peek().text.find_first_of("xXbB") < 2;
    is_binary ? take() : expect(TokenKind::string, "a string");
  }
  if (lists && dialect_.mariadb) {
    Query bounds;
    limit(bounds);
  }
}

Expr* Parser::argument() {
  if (dialect_.postgres_like) {
    accept("variadic");
    if (peek(1).is_any(":= =>")) next_ += 2;
  }
  return expression();
}

void Parser::call_suffixes(Expr& call) {
  if (peek().kind != TokenKind::word) return;
  if ((dialect_.postgres_like || dialect_.mariadb) && accept("within", "group")) {
    expect("(");
    call.extras = order_by();
    call.special = true;
    expect(")");
  }
  if (!dialect_.mysql && accept("filter", "(")) {
    if (!accept("where") && !dialect_.duckdb) unexpected("WHERE");
    call.extras.push_back(expression());
    expect(")");
  }
  if (dialect_.mysql && is_window_function(call.name.text, dialect_)) {
    if (iequals(call.name.text, "nth_value")) accept("from", "first");
    accept("respect", "nulls");
  }
  if (!at("over") || (dialect_.sqlite && !peek(1).is("(") && !at_name(1))) return;
  require(!dialect_.mysql || (dialect_.version >= 80000 && (is_window_function(call.name.text, dialect_) ||
                                                            is_builtin_aggregate(call.name.text, dialect_))));
  take();
  if (at("(")) {
    call.window = window_specification();
  } else {
    call.window = &tree_.windows.emplace_back();
    call.window->base = name();
  }
}

Expr* Parser::cast() {
  const Name function = name_of(take());
  reject_blank(function, peek(), dialect_);
  expect("(");
  Expr* value = expression();
  Name type;
  if (!iequals(function.text, "convert")) {
    if (dialect_.mysql_since(80022) && accept("at", "time", "zone")) {
      accept("interval");
      take();
    }
    expect("as");
    type = cast_type();
  } else if (accept("using")) {
    type = at("binary") ? any_name() : name_or_string();
  } else {
    expect(",");
    type = cast_type();
  }
  expect(")");
  Expr* expr = operation("cast", function.span.offset, {value});
  expr->table = type;
  return expr;
}

Window* Parser::window_specification() {
  Window& window = tree_.windows.emplace_back();
  expect("(");
  if (at_name() && !peek().is_any("partition rows range groups")) window.base = name();
  if (accept("partition")) {
    expect("by");
    each([&] {
      window.partition_by.push_back(expression());
      if (dialect_.mariadb) accept_any("asc desc");
    });
  }
  if (at("order")) window.order_by = order_by();
  if (peek().is_any(dialect_.mysql ? "rows range" : "rows range groups")) frame(window);
  expect(")");
  return &window;
}

void Parser::frame(Window& window) {
  constexpr int kUnbounded = 2;
  const Token& unit = take();
  const bool between = accept("between");
  const int first = frame_bound(window);
  if (between) expect("and");
  const int last = between ? frame_bound(window) : 0;
  if (first > last || first == kUnbounded || last == -kUnbounded)
    reject(since(unit.offset), "The window's frame starts after it ends");
  window.has_frame = true;
  window.measures_range = unit.is("range") && !window.bounds.empty();
  if (!dialect_.mysql_since(0) && accept("exclude") && !accept("current", "row") && !accept("no", "others"))
    expect_any("group ties");
}

/// The bound's side: -2 for UNBOUNDED PRECEDING, through 0 for CURRENT ROW, to 2.
int Parser::frame_bound(Window& window) {
  if (accept("current", "row")) return 0;
  const int distance = accept("unbounded") ? 2 : 1;
  if (distance == 1 && dialect_.mysql) {
    require((at("interval") && !dialect_.mariadb) || peek().kind == TokenKind::number ||
            peek().kind == TokenKind::parameter);
    window.bounds.push_back(at("interval") ? interval() : operand());
  } else if (distance == 1) {
    window.bounds.push_back(expression(Level::both));
  }
  const int side = at("preceding") ? -1 : 1;
  expect_any("preceding following");
  return side * distance;
}

}  // namespace querent::sql
