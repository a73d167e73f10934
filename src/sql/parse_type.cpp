#include "sql/parser.h"
#include "sql/words.h"

namespace querent::sql {

Name Parser::cast_type() {
  const size_t start = peek().offset;
  if (dialect_.mysql) {
    mysql_cast_type();
  } else {
    standard_type();
  }
  return {text_.substr(start, since(start).length), since(start)};
}

void Parser::mysql_cast_type() {
  if (accept_any("signed unsigned")) {
    accept_any("int integer");
  } else if (accept_any("char character") || (dialect_.mariadb && peek(1).is("(") && accept("varchar"))) {
    type_length(1);
    character_set();
    if (dialect_.mariadb && accept("collate")) any_name();
  } else if (accept_any("binary nchar time datetime") || accept("national", "char") ||
             (dialect_.mariadb && accept("interval", "day_second"))) {
    type_length(1);
  } else if (accept_any("decimal dec")) {
    type_length(2);
  } else if (accept("double")) {
    if (dialect_.mariadb) type_length(2);
    if (!dialect_.mariadb) accept("precision");
  } else if (accept("float")) {
    if (!dialect_.mariadb) type_length(1);
  } else if (!accept_any(dialect_.mariadb ? "date int integer inet4 inet6 uuid"
                                          : "date year json real point linestring polygon multipoint multilinestring "
                                            "multipolygon geometrycollection geomcollection")) {
    unexpected("a type that CAST takes, such as SIGNED, DECIMAL, DOUBLE, CHAR, DATE or DATETIME");
  }
}

/// As the server would print it, near enough: keywords in lower case, values as written.
std::string Parser::column_type() {
  const size_t first = next_;
  if (dialect_.mysql) {
    mysql_column_type();
  } else {
    standard_type();
  }
  std::string type;
  for (size_t i = first; i < next_; ++i) {
    const Token& token = tokens_[i];
    if (i > first && token.kind == TokenKind::word && !tokens_[i - 1].is_any("( .")) type += ' ';
    type += token.kind == TokenKind::word ? lower(token.text) : std::string(token.text);
  }
  return type;
}

void Parser::mysql_column_type() {
  const bool national = accept("national") || (peek(1).is("varchar") && accept("nchar"));
  if (accept_any("varchar varbinary nvarchar varcharacter") ||
      (peek(1).is("varying") && accept_any("char character nchar") && accept("varying"))) {
    if (!at("(")) unexpected("a length in parentheses");
    type_length(1);
  } else if (national || peek().is_any("char character nchar binary bit text blob time datetime timestamp vector") ||
             peek().is_any("int integer tinyint smallint mediumint middleint bigint int1 int2 int3 int4 int8 year")) {
    take();
    type_length(1);
  } else if (accept_any("enum set")) {
    expect("(");
    each([&] { peek().kind == TokenKind::number ? take() : expect(TokenKind::string, "a string"); });
    expect(")");
  } else if (accept("double", "precision") || accept_any("decimal dec numeric fixed float float4 float8 double real")) {
    type_length(2);
  } else if (accept("long")) {
    if (!accept("char", "varying")) accept_any("varchar varbinary");
  } else if (!accept_any(
                 "date bool boolean serial json tinytext mediumtext longtext tinyblob mediumblob longblob geometry "
                 "point linestring polygon multipoint multilinestring multipolygon geometrycollection "
                 "geomcollection") &&
             !(dialect_.mariadb && accept_any("uuid inet4 inet6"))) {
    unexpected("a data type");
  }
  while (accept_any("unsigned signed zerofill")) {
  }
}

void Parser::standard_type() {
  if (dialect_.sqlite) {
    while ((at_name() && !at("generated")) || peek().kind == TokenKind::string) take();
    if (at("(")) skip_parentheses();
    return;
  }
  if (accept("interval")) {
    interval_fields();
  } else if (!accept("double", "precision")) {
    accept("national");
    if (!(dialect_.duckdb && accept("union"))) table_name();
    accept("varying");
  }
  if (at("(")) skip_parentheses();
  if (!accept("with", "time", "zone")) accept("without", "time", "zone");
  accept("array");
  while (accept("[")) {
    if (peek().kind == TokenKind::number) take();
    expect("]");
  }
}

void Parser::type_length(int most_numbers) {
  if (!accept("(")) return;
  do {
    expect(TokenKind::number, "a number");
  } while (--most_numbers > 0 && accept(","));
  expect(")");
}

void Parser::character_set() {
  accept("binary");
  if (accept("character", "set") || accept("char", "set") || accept("charset")) take();
  accept_any("ascii unicode byte binary");
}

void Parser::interval_fields() {
  constexpr std::string_view kFields = "year month day hour minute second";
  constexpr std::string_view kDuckdbFields =
      "years months days hours minutes seconds week weeks quarter quarters millisecond milliseconds microsecond "
      "microseconds decade decades century centuries";
  if (dialect_.duckdb && accept_any(kDuckdbFields)) return;
  if (accept_any(kFields) && accept("to")) expect_any(kFields);
}

}  // namespace querent::sql
