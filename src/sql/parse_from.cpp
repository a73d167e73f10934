#include "sql/parser.h"

namespace querent::sql {

Source* Parser::from_list() {
  Source* all = nullptr;
  int joins = 0;
  const auto chain = [&](Source* left) {
    while (Source* longer = join(left)) {
      left = longer;
      check_chain(++joins);
    }
    return left;
  };
  each([&] {
    check_chain(++joins);
    if (all == nullptr) {
      all = chain(source());
    } else if (dialect_.sqlite) {
      // SQLite's comma is one more join operator, no looser than the others.
      all = join_of(JoinKind::comma, all, source());
      if (accept("on")) all->on = expression();
      all = chain(all);
    } else {
      all = join_of(JoinKind::comma, all, chain(source()));
    }
  });
  tallest_ += joins - 1;
  check_chain(tallest_);
  return all;
}

/// The right side of a join whose condition is yet to come: in `a JOIN b JOIN c ON x ON y`, it is `b JOIN c ON x`.
Source* Parser::joined() {
  const Nested nested(*this);
  Source* right = source();
  const size_t resume = next_;
  // Only a condition that follows another belongs to an earlier join.
  int open_joins = 0;
  for (size_t i = resume; i + 1 < tokens_.size(); i = tokens_[i].is("(") ? closers_[i] + 1 : i + 1) {
    const Token& token = tokens_[i];
    if (token.is_any("join straight_join") && !tokens_[i - 1].is("for")) ++open_joins;
    if (token.is_any("on using") && open_joins-- == 0) {
      if (tokens_[i + 1].is_any("duplicate conflict sample")) break;
      for (int joins = 0; next_ < i && !dialect_.sqlite;) {
        Source* longer = join(right);
        if (longer == nullptr) break;
        right = longer;
        check_chain(++joins);
        check_chain(++tallest_);
      }
      break;
    }
    if (token.is_any(", ) ; where select set")) break;
  }
  return right;
}

/// Null where no join follows.
Source* Parser::join(Source* left) {
  if (peek().kind != TokenKind::word) return nullptr;
  const size_t first = next_;
  const bool natural = accept("natural");
  const bool positional = dialect_.duckdb && accept("positional");
  if (dialect_.duckdb) accept("asof");
  JoinKind kind = JoinKind::inner;
  if (accept("left")) {
    kind = JoinKind::left;
  } else if (accept("right")) {
    kind = JoinKind::right;
  } else if (!dialect_.mysql && accept("full")) {
    kind = JoinKind::full;
  } else if ((!natural && accept("cross")) || positional) {
    kind = JoinKind::cross;
  } else {
    accept_any(dialect_.duckdb ? "inner semi anti" : "inner");
  }
  const bool outer = kind >= JoinKind::left;
  if (outer) accept("outer");
  if (next_ > first) {
    expect("join");
  } else if (!accept("join") && !(dialect_.mysql && accept("straight_join"))) {
    return nullptr;
  }

  const bool takes_condition = !natural && (!dialect_.postgres_like || kind != JoinKind::cross);
  Source* result = join_of(kind, left, takes_condition ? joined() : source());
  result->natural = natural;
  if (!takes_condition) return result;
  if (at("on") && !at("on", "duplicate", "key") && !at("on", "conflict")) {
    take();
    result->on = expression();
  } else if (accept("using")) {
    result->using_columns = names_in_parentheses();
    uncertain_ |= dialect_.postgres && at("as");
  } else if (dialect_.postgres_like || (dialect_.mysql && outer)) {
    unexpected("ON or USING");
  }
  return result;
}

Source* Parser::join_of(JoinKind kind, Source* left, Source* right) {
  Source& join = tree_.sources.emplace_back();
  join.kind = SourceKind::join;
  join.span = right->span;
  join.join = kind;
  join.left = left;
  join.right = right;
  return &join;
}

Source* Parser::source() {
  const Nested nested(*this);
  const size_t start = peek().offset;
  const bool lateral = (dialect_.postgres_like || dialect_.mysql_since(80014)) && accept("lateral");
  if (dialect_.mysql && accept("{", "oj")) {
    Source* inner = from_list();
    expect("}");
    return inner;
  }
  if (at("(") && !at_query_in_parentheses()) {
    take();
    Source* inner = from_list();
    expect(")");
    if (!dialect_.mysql && (at("as") || inner->alias.empty())) source_alias(*inner);
    return inner;
  }
  Source* result = nullptr;
  if (at("(")) {
    result = &tree_.sources.emplace_back();
    result->kind = SourceKind::derived;
    result->query = query_in_parentheses();
  } else if (dialect_.mysql ? at("json_table", "(") : peek(1).is("(") || (peek(1).is(".") && peek(3).is("("))) {
    result = &tree_.sources.emplace_back();
    table_function(*result);
  } else {
    require(!lateral);
    result = named_table();
  }
  result->lateral = lateral;
  result->span = since(start);
  source_alias(*result);
  table_suffixes(*result);
  while (dialect_.duckdb && accept_any("pivot unpivot")) {
    Source& turned = tree_.sources.emplace_back();
    turned.kind = SourceKind::function;
    turned.left = result;
    check_chain(++tallest_);
    if (accept_any("include exclude")) expect("nulls");
    expect("(");
    select_items();
    expect("for");
    while (!at(")")) accept("group", "by") ? static_cast<void>(expressions()) : static_cast<void>(expression());
    take();
    source_alias(turned);
    result = &turned;
  }
  return result;
}

Source* Parser::named_table() {
  Source& source = tree_.sources.emplace_back();
  const size_t start = peek().offset;
  if (dialect_.postgres) accept("only");
  source.table = dialect_.duckdb && peek().kind == TokenKind::string ? TableName{{}, name_or_string()} : table_name();
  source.span = since(start);
  if (dialect_.duckdb) {
    // DuckDB opens a file for a name that looks like one, quoted or not.
    const Name& last = source.table.name;
    const Token suffix{TokenKind::word, last.text};
    tree_.effects.reads_file |= last.quote == '\'' || last.text.find_first_of("./\\") != std::string_view::npos ||
                                (!source.table.schema.empty() &&
                                 suffix.is_any("csv tsv json jsonl ndjson parquet xlsx gz zst db ddb duckdb avro"));
  }
  if (dialect_.postgres_like) accept("*");
  if (dialect_.mysql && accept("partition")) names_in_parentheses();
  if (dialect_.mariadb && accept("for", "system_time") && !accept("all")) {
    if (!accept("as", "of")) expect_any("between from");
    do {
      if (peek(1).kind != TokenKind::string) accept_any("timestamp transaction");
      expression(Level::predicate);
    } while (accept_any("and to"));
  }
  return &source;
}

void Parser::table_function(Source& source) {
  source.kind = SourceKind::function;
  if (dialect_.mysql) {
    const size_t start = take().offset;
    expect("(");
    source.call = operation("json_table", start, {expression()});
    expect(",");
    expect(TokenKind::string, "a JSON path in quotes");
    json_table_columns(source);
    expect(")");
    return;
  }
  source.table = table_name();
  source.call = call(source.table.schema, source.table.name);
  if (dialect_.postgres_like) accept("with", "ordinality");
}

void Parser::json_table_columns(Source& source) {
  const Nested nested(*this);
  expect("columns");
  expect("(");
  each([&] {
    if (at("nested") && (peek(1).is("path") || peek(1).kind == TokenKind::string)) {
      next_ += peek(1).is("path") ? 2 : 1;
      expect(TokenKind::string, "a JSON path in quotes");
      json_table_columns(source);
      return;
    }
    source.column_names.push_back(name());
    if (accept("for", "ordinality")) return;
    column_type();
    character_set();
    if (accept("collate")) take();
    accept("exists");
    expect("path");
    expect(TokenKind::string, "a JSON path in quotes");
    while (accept_any("null error") || (accept("default") && prefix(Level::prefix) != nullptr)) {
      expect("on");
      expect_any("empty error");
    }
  });
  expect(")");
}

void Parser::source_alias(Source& source) {
  const Name given = alias(true);
  if (given.empty()) return;
  source.alias = given;
  const bool names_columns =
      dialect_.postgres_like ||
      (source.kind == SourceKind::derived && (dialect_.mysql_since(80000) || dialect_.mariadb_since(110700)));
  if (!names_columns || !accept("(")) return;
  each([&] {
    source.column_names.push_back(name());
    if (source.kind == SourceKind::function && !peek().is_any(", )")) standard_type();
  });
  expect(")");
}

void Parser::table_suffixes(Source& source) {
  if (dialect_.postgres_like && accept("tablesample")) sample();
  if (source.kind != SourceKind::table) return;
  if (dialect_.sqlite && !accept("not", "indexed") && accept("indexed", "by")) source.index_hints.push_back(name());
  while (dialect_.mysql && peek().is_any("use ignore force")) {
    const bool may_be_empty = take().is("use");
    expect_any("index key");
    if (accept("for") && !accept("order", "by") && !accept("group", "by")) expect("join");
    expect("(");
    if (!(may_be_empty && at(")"))) each([&] { source.index_hints.push_back(at("primary") ? any_name() : name()); });
    expect(")");
  }
}

}  // namespace querent::sql
