#include "sql/parser.h"

namespace querent::sql {

With Parser::with_clause() {
  With with;
  if (!at("with")) return with;
  require(!dialect_.mysql || dialect_.version >= 80000);
  take();
  with.recursive = accept("recursive");
  each([&] {
    CommonTable table{name()};
    if (at("(")) table.column_names = names_in_parentheses();
    expect("as");
    if (!dialect_.mysql && !accept("materialized")) accept("not", "materialized");
    if (dialect_.postgres && at("(") && peek(1).is_any("insert update delete")) {
      take();
      table.body = statement();
      expect(")");
    } else {
      table.body = &tree_.statements.emplace_back();
      table.body->kind = StatementKind::query;
      table.body->query = query_in_parentheses();
    }
    while ((dialect_.postgres || dialect_.mariadb) && accept_any("search cycle")) {
      table.extended = true;
      while (!accept_any("set restrict")) take();
      if (dialect_.postgres) name();
      if (accept("to")) next_ += 3;
      if (accept("using")) name();
    }
    with.tables.push_back(std::move(table));
  });
  return with;
}

Query* Parser::query() {
  const Nested nested(*this);
  const size_t start = peek().offset;
  return query_after(with_clause(), start);
}

Query* Parser::query_after(With with, size_t start) {
  Query* result = query_operand();
  if (result->select == nullptr || peek().is_any("union intersect except")) {
    Query& compound = tree_.queries.emplace_back();
    compound.operands.push_back(result->select == nullptr ? result->operands.front() : result);
    while (set_operator(compound)) compound.operands.push_back(query_operand());
    result = &compound;
  }
  result->with = std::move(with);
  const size_t order_start = last_end();
  if (at("order")) result->order_by = order_by();
  if (dialect_.mysql_since(80012) && !result->order_by.empty() && accept("with", "rollup") && result->select != nullptr)
    result->select->rollup = true;
  result->order_span = since(order_start);
  if (dialect_.postgres) locking(*result);
  limit(*result);
  into();
  locking(*result);
  into();
  result->span = since(start);
  if (peek().is_any("union intersect except")) {
    reject({peek().offset, peek().text.size()},
           "ORDER BY and LIMIT belong after the last query of a set operation, or in parentheses with their own query");
  }
  return result;
}

Query* Parser::query_in_parentheses() {
  expect("(");
  ++query_depth_;
  Query* inner = query();
  --query_depth_;
  expect(")");
  return inner;
}

bool Parser::set_operator(Query& query) {
  if (!peek().is_any("union intersect except")) return false;
  const bool is_union = at("union");
  require(is_union || !dialect_.mysql || dialect_.version >= 80031);
  take();
  accept_any(!dialect_.sqlite ? "all distinct" : is_union ? "all" : "");
  query.by_name |= dialect_.duckdb && accept("by", "name");
  return true;
}

Query* Parser::query_operand() {
  Query& operand = tree_.queries.emplace_back();
  const size_t start = peek().offset;
  if (at("(") && !dialect_.sqlite) {
    take();
    operand.operands.push_back(query());
    expect(")");
  } else if (at("values")) {
    operand.select = values(false);
  } else if ((dialect_.postgres_like || dialect_.mysql_since(80019)) && accept("table")) {
    operand.select = &tree_.selects.emplace_back();
    operand.select->items.push_back({node(ExprKind::star, start)});
    operand.select->from = named_table();
  } else {
    operand.select = select();
  }
  operand.span = since(start);
  return &operand;
}

Select* Parser::select() {
  Select& select = tree_.selects.emplace_back();
  const size_t start = peek().offset;
  if (dialect_.duckdb && accept("from")) select.from = from_list();
  if (select.from != nullptr && !at("select")) {
    select.items.push_back({node(ExprKind::star, start)});
  } else {
    expect("select");
    select_options(select);
    if (!(dialect_.postgres && !select.distinct && (at_end() || peek().is_any("from into where limit union )"))))
      select.items = select_items();
    into();
  }
  if (select.from == nullptr && accept("from") && !(dialect_.mysql && accept("dual"))) select.from = from_list();
  if (accept("where")) select.where = expression();
  if (at("group")) group_by(select);
  if (accept("having")) select.having = expression();
  if (accept("window")) {
    each([&] {
      const Name window = name();
      expect("as");
      select.windows.emplace_back(window_specification())->name = window;
    });
  }
  if (dialect_.duckdb && accept("qualify")) select.qualify = expression();
  if (dialect_.duckdb && accept("using", "sample")) sample();
  select.span = since(start);
  return &select;
}

void Parser::select_options(Select& select) {
  if (!dialect_.mysql) {
    select.distinct = accept("distinct");
    if (!select.distinct) accept("all");
    if (select.distinct && dialect_.postgres_like && accept("on", "(")) {
      select.distinct_on = expressions();
      expect(")");
    }
    return;
  }
  for (bool all = false;;) {
    all |= at("all");
    select.distinct |= at("distinct") || at("distinctrow") || (dialect_.mariadb && at("unique"));
    require(!all || !select.distinct);
    if (!accept_any("all distinct distinctrow high_priority straight_join sql_small_result sql_big_result "
                    "sql_buffer_result sql_no_cache sql_calc_found_rows") &&
        !(!dialect_.mysql_since(80000) && accept_any("sql_cache unique"))) {
      return;
    }
  }
}

std::vector<SelectItem> Parser::select_items() {
  std::vector<SelectItem> items;
  each([&] {
    if (at("*")) {
      uncertain_ |= dialect_.duckdb && !peek(1).is_any(", from");
      if (dialect_.mysql && !items.empty())
        reject({peek().offset, 1}, "A bare * must come first; later, write table.*");
      items.push_back({star(peek().offset)});
    } else if (dialect_.duckdb && peek(1).is(":")) {
      const Name label = name_or_string();
      take();
      items.push_back({expression(), label});
    } else {
      Expr* expr = expression();
      items.push_back({expr, expr->kind == ExprKind::star && !dialect_.postgres_like ? Name{} : alias(false)});
    }
  });
  return items;
}

void Parser::group_by(Select& select) {
  take();
  expect("by");
  select.group_by_all = dialect_.duckdb && accept("all");
  if (select.group_by_all) return;
  if (dialect_.postgres) accept_any("all distinct");
  each([&] { grouping_element(select); });
  select.rollup |= dialect_.mysql && accept("with", "rollup");
}

void Parser::grouping_element(Select& select) {
  const Nested nested(*this);
  const bool is_set = dialect_.postgres_like
                          ? accept("rollup", "(") || accept("cube", "(") || accept("grouping", "sets", "(")
                          : dialect_.mysql_since(80300) && accept("rollup", "(");
  if (is_set || (dialect_.postgres_like && at("(", ")") && accept("("))) {
    select.rollup = true;
    if (!at(")")) each([&] { grouping_element(select); });
    expect(")");
    return;
  }
  Expr* key = expression();
  if (dialect_.postgres_like && key->kind == ExprKind::row) {
    select.group_by.insert(select.group_by.end(), key->args.begin(), key->args.end());
  } else {
    select.group_by.push_back(key);
  }
  if (dialect_.mysql && !dialect_.mysql_since(80013)) accept_any("asc desc");
}

Select* Parser::values(bool of_insert) {
  Select& select = tree_.selects.emplace_back();
  const size_t start = take().offset;
  each([&] { select.rows.push_back(values_row(of_insert)); });
  select.span = since(start);
  return &select;
}

Expr* Parser::values_row(bool of_insert) {
  const size_t start = peek().offset;
  if (dialect_.mysql_since(0) && (at("row") || !of_insert)) expect("row");
  expect("(");
  std::vector<Expr*> items;
  if (!(dialect_.mysql && of_insert && at(")")))
    each([&] { items.push_back(of_insert ? value_or_default() : expression()); });
  expect(")");
  return node(ExprKind::row, start, std::move(items));
}

std::vector<Expr*> Parser::order_by() {
  expect("order");
  expect("by");
  std::vector<Expr*> keys;
  each([&] {
    keys.push_back(dialect_.duckdb && at("all") ? literal(ExprKind::constant) : expression());
    if (!accept("asc") && !accept("desc") && dialect_.postgres_like && accept("using")) take();
    if (!dialect_.mysql && accept("nulls")) expect_any("first last");
  });
  return keys;
}

void Parser::limit(Query& query) {
  const bool standard = dialect_.postgres_like || dialect_.mariadb_since(100600);
  const auto offset = [&] {
    if (query.has_offset || !accept("offset")) return;
    query.has_offset = true;
    query.bounds.push_back(row_count());
    if (dialect_.mariadb && !query.has_limit) expect_any("row rows");
    if (dialect_.postgres_like) accept_any("row rows");
  };
  if (standard) offset();
  if (accept("limit")) {
    query.has_limit = true;
    if (!(dialect_.postgres_like && accept("all")) && !(dialect_.mariadb && at("rows")))
      query.bounds.push_back(row_count());
    if (dialect_.duckdb) accept("percent");
    if (!dialect_.postgres_like && accept(",")) {
      query.bounds.push_back(row_count());
    } else {
      offset();
    }
    if (dialect_.mariadb && accept("rows", "examined")) row_count();
  } else if (standard && accept("fetch")) {
    query.has_limit = true;
    expect_any("first next");
    if (!peek().is_any("row rows")) query.bounds.push_back(row_count());
    expect_any("row rows");
    if (!accept("with", "ties")) expect("only");
    if (dialect_.postgres_like) offset();
  }
}

Expr* Parser::row_count() {
  if (dialect_.duckdb && peek(1).is("%")) {
    Expr* share = operand();
    take();
    return share;
  }
  if (!dialect_.mysql) return expression();
  if (peek().kind != TokenKind::parameter && (peek().kind != TokenKind::number || !parse_number<uint64_t>(peek().text)))
    unexpected("a whole number");
  return operand();
}

void Parser::locking(Query& query) {
  while (!dialect_.sqlite && (at("for") || (dialect_.mysql && at("lock")))) {
    if (dialect_.postgres && accept("for", "read", "only")) continue;
    tree_.effects.locks_rows = true;
    if (!accept("lock", "in", "share", "mode")) {
      expect("for");
      if (dialect_.postgres && !accept("no", "key")) accept("key");
      expect_any(dialect_.mariadb ? "update" : "update share");
      if (!dialect_.mariadb && accept("of")) each([&] { query.locked_tables.push_back(table_name().name); });
    }
    if (dialect_.mariadb && accept("wait")) take();
    if (!accept("nowait")) accept("skip", "locked");
  }
}

void Parser::into() {
  if (!at("into") || !(dialect_.mysql || dialect_.postgres)) return;
  require(query_depth_ == 0);
  take();
  if (dialect_.postgres) {
    tree_.effects.creates_table = true;
    accept_any("temp temporary unlogged");
    accept("table");
    table_name();
  } else if (accept_any("outfile dumpfile")) {
    tree_.effects.writes_file = true;
    expect(TokenKind::string, "a file name in quotes");
    character_set();
    while (accept_any("fields columns lines terminated optionally enclosed escaped starting")) {
      if (accept("by")) take();
    }
  } else {
    tree_.effects.sets_variables = true;
    each([&] { expect(TokenKind::variable, "a variable such as @name"); });
  }
}

void Parser::sample() {
  if (at_name() && peek(1).is("(")) take();
  if (peek().kind == TokenKind::number) take();
  accept_any("% percent rows");
  if (accept("(")) {
    // Constants alone: a call passed over here would escape classification.
    while (!accept(")")) require(!take().is("("));
  }
  if (accept("repeatable")) type_length(1);
}

}  // namespace querent::sql
