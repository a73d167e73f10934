#include "sql/parser.h"

namespace querent::sql {

void Parser::table_element(Statement& statement) {
  TableChange change;
  if (dialect_.mariadb && accept("period", "for")) {
    take();
    skip_parentheses();
  } else if (peek().is_any(dialect_.mysql ? "constraint primary unique foreign check key index fulltext spatial"
                                          : "constraint primary unique foreign check") ||
             (dialect_.mariadb && at("vector") && peek(1).is_any("key index"))) {
    change.kind = TableChange::Kind::add_key;
    change.conditional = dialect_.mariadb && (peek(1).is("if") || peek(2).is("if"));
    change.key = key_definition();
    statement.changes.push_back(std::move(change));
  } else {
    change.conditional = !dialect_.mysql_since(0) && condition();
    column_definition(statement, std::move(change));
  }
}

void Parser::column_definition(Statement& statement, TableChange change) {
  ColumnDefinition& column = change.column;
  column.name = name();
  column.type = column_type();
  column.auto_increment = column.type.ends_with("serial");
  // The column's own keys follow it in the list.
  const size_t place = statement.changes.size();
  statement.changes.emplace_back();
  while (column_attribute(column) || column_constraint(statement, column.name)) {
  }
  statement.changes[place] = change;
  if (!dialect_.mysql || statement.kind != StatementKind::alter_table || accept("first")) return;
  if (accept("after")) statement.changes.push_back({TableChange::Kind::touch_column, name()});
}

Expr* Parser::mysql_default() {
  const Token& first = peek();
  const bool is_literal = peek(1).kind == TokenKind::string || first.text.starts_with('_') ||
                          first.is_any("null true false now current_timestamp localtime localtimestamp");
  if (first.kind == TokenKind::word && !is_literal && !dialect_.tidb)
    unexpected("a literal, CURRENT_TIMESTAMP or an expression in parentheses");
  return prefix(Level::prefix);
}

bool Parser::column_attribute(ColumnDefinition& column) {
  if (accept("not", "null")) {
    column.not_null = true;
  } else if (accept("default")) {
    column.default_value = dialect_.mysql_since(0) ? mysql_default() : expression(Level::predicate);
  } else if (accept(dialect_.sqlite ? "autoincrement" : "auto_increment") || accept("serial", "default", "value")) {
    column.auto_increment = true;
  } else if (accept("generated", "always", "as") || accept("generated", "by", "default", "as") || accept("as")) {
    if (!dialect_.mysql && accept("identity")) {
      column.auto_increment = true;
      if (at("(")) skip_parentheses();
    } else if (dialect_.mariadb && accept("row")) {
      take();
    } else {
      column.generated = parenthesized();
      accept_any("virtual stored persistent");
    }
  } else if (dialect_.mysql && accept("comment")) {
    column.comment = unquote(expect(TokenKind::string, "a string"), dialect_);
  } else if (dialect_.mysql && accept("on", "update")) {
    require(peek().is_any("now current_timestamp localtime localtimestamp"));
    operand();
  } else if (dialect_.mysql && accept("invisible")) {
    column.invisible = true;
  } else if (accept("collate") || accept("character", "set") || accept("char", "set") ||
             (dialect_.mysql &&
              accept_any(
                  "charset srid column_format storage engine_attribute secondary_engine_attribute ref_system_id"))) {
    accept("=");
    take();
  } else if (dialect_.mariadb && peek(1).is("system") && accept_any("with without")) {
    next_ += 2;
  } else {
    return accept("null") || (dialect_.mysql && (accept_any("visible binary ascii unicode byte compressed") ||
                                                 accept("not", "secondary")));
  }
  return true;
}

bool Parser::column_constraint(Statement& statement, const Name& column) {
  TableChange change{TableChange::Kind::add_key};
  KeyDefinition& key = change.key;
  if (accept("constraint")) {
    if (at_name()) name();
    return true;
  }
  key.columns.push_back(column);
  if (accept("primary", "key") || (dialect_.mysql && accept("key"))) {
    key.kind = KeyKind::primary;
    if (dialect_.sqlite) accept_any("asc desc");
  } else if (accept("unique")) {
    key.kind = KeyKind::unique;
    accept("key");
  } else if (accept("check")) {
    key.kind = KeyKind::check;
    key.expressions.push_back(parenthesized());
    if (!accept("enforced")) accept("not", "enforced");
  } else if (at("references")) {
    references(key);
    // MySQL reads the clause and ignores it.
    if (dialect_.mysql_since(0) && dialect_.version < 90000) return true;
  } else {
    return false;
  }
  statement.changes.push_back(std::move(change));
  return true;
}

KeyDefinition Parser::key_definition() {
  KeyDefinition key;
  if (accept("constraint") && at_name()) key.name = name();
  if (accept("check")) {
    key.kind = KeyKind::check;
    key.expressions.push_back(parenthesized());
    if (!accept("enforced")) accept("not", "enforced");
    return key;
  }
  const Token& word = peek();
  expect_any("primary foreign unique fulltext spatial key index vector");
  if (word.is_any("primary foreign")) expect("key");
  if (word.is_any("unique fulltext spatial vector")) accept_any("key index");
  if (dialect_.mariadb) condition();
  if (at_name()) {
    const Name own = name();
    if (key.name.empty() || !word.is("foreign")) key.name = own;
  }
  key.kind = word.is("primary")    ? KeyKind::primary
             : word.is("unique")   ? KeyKind::unique
             : word.is("fulltext") ? KeyKind::fulltext
             : word.is("spatial")  ? KeyKind::spatial
                                   : KeyKind::index;
  key_parts(key);
  if (word.is("foreign")) references(key);
  return key;
}

void Parser::key_parts(KeyDefinition& key) {
  key_options();
  expect("(");
  each([&] {
    if ((at("(") && !dialect_.mariadb) || (!dialect_.mysql && peek(1).is("("))) {
      key.columns.emplace_back();
      // A multi-valued index casts to an ARRAY, which no query may.
      if (dialect_.mysql && at("(", "cast")) {
        skip_parentheses();
      } else {
        key.expressions.push_back(operand());
      }
    } else {
      key.columns.push_back(name());
      type_length(1);
    }
    if (dialect_.mariadb) accept("without", "overlaps");
    accept_any("asc desc");
  });
  expect(")");
  key_options();
}

void Parser::key_options() {
  for (;;) {
    if (accept_any("using comment key_block_size engine_attribute secondary_engine_attribute") ||
        accept("with", "parser")) {
      accept("=");
      take();
    } else if (!accept_any("visible invisible ignored") && !accept("not", "ignored")) {
      return;
    }
  }
}

void Parser::references(KeyDefinition& key) {
  key.kind = KeyKind::foreign;
  expect("references");
  key.referenced = table_name();
  if (at("(")) key.referenced_columns = names_in_parentheses();
  if (accept("match")) take();
  while (accept("on", "delete") || accept("on", "update")) {
    if (!accept("set", "null") && !accept("set", "default") && !accept("no", "action")) expect_any("cascade restrict");
  }
}

}  // namespace querent::sql
