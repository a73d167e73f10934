#include "sql/rewrite.h"

#include <utility>

#include "sql/classify.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

/// The statement's query, if it does no more than read and lock.
const Query* plain_query(std::string_view statement, const Tree& tree, const Dialect& dialect) {
  if (tree.statement == nullptr || tree.statement->kind != StatementKind::query) return nullptr;
  if (classify(statement, tree, dialect).effect > Effect::locking_read) return nullptr;
  const Query* query = tree.statement->query;
  // SQLite's grammar has no place for ORDER BY or LIMIT after VALUES.
  const Select* last = query->operands.empty() ? query->select : query->operands.back()->select;
  return dialect.sqlite && !last->rows.empty() ? nullptr : query;
}

std::string replaced(std::string_view text, Span span, std::string_view with) {
  return std::string(text.substr(0, span.offset)).append(with).append(text.substr(span.end()));
}

}  // namespace

std::optional<std::string> with_limit(std::string_view statement, const Server& server, uint64_t rows) {
  const Dialect dialect(server);
  if (Lexer(statement, dialect).next().is_any("insert replace")) return std::nullopt;
  const Tree tree = parse(statement, dialect);
  const Query* query = plain_query(statement, tree, dialect);
  if (query == nullptr) return std::nullopt;
  for (const Query* inner = query;; inner = inner->operands.front()) {
    if (inner->has_limit || (inner->has_offset && dialect.mariadb)) return std::nullopt;
    if (inner->operands.size() != 1) break;
  }
  // Inside the parentheses, the limit is taken after that query's own ORDER BY on every engine.
  while (query->operands.size() == 1 && query->order_by.empty() && !query->has_offset) query = query->operands.front();
  return replaced(statement, {query->order_span.end(), 0},
                  " LIMIT " + std::to_string(rows) + (query->order_span.end() < query->span.end() ? " " : ""));
}

std::optional<std::string> with_order(std::string_view statement, const Server& server, size_t ordinal,
                                      bool descending) {
  const Dialect dialect(server);
  const Tree tree = parse(statement, dialect);
  const Query* query = plain_query(statement, tree, dialect);
  if (query == nullptr || ordinal == 0) return std::nullopt;
  const std::string order = " ORDER BY " + std::to_string(ordinal) + (descending ? " DESC" : "");
  const bool order_picks_rows =
      query->has_limit || query->has_offset || (query->select != nullptr && !query->select->distinct_on.empty());
  if (!order_picks_rows) return replaced(statement, query->order_span, order);
  // The query's own order decides which rows there are, so they are sorted outside it.
  const std::string text(statement.substr(query->span.offset, query->span.length));
  const bool needs_table = !dialect.mysql_since(80031) || !query->with.tables.empty();
  std::string sorted = needs_table ? "SELECT * FROM (" + text + ") AS sorted" + order : "(" + text + ")" + order;
  return parse(sorted, dialect).error ? std::nullopt : std::optional(std::move(sorted));
}

bool has_keyword(std::string_view text, const Server& server, std::string_view keywords) {
  Lexer lexer(text, Dialect(server));
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.is_any(keywords)) return true;
  }
  return false;
}

bool has_call(std::string_view text, const Server& server, std::string_view function) {
  Lexer lexer(text, Dialect(server));
  for (Token before, token = lexer.next(); token.kind != TokenKind::end; before = token, token = lexer.next()) {
    if (token.is("(") && before.is(function)) return true;
  }
  return false;
}

bool sets_found_rows(std::string_view statement, const Server& server) {
  Lexer lexer(statement, Dialect(server));
  Token token = lexer.next();
  if (!token.is("show")) return token.is_any("( select with table values");
  do token = lexer.next();
  while (token.is_any("full extended global session"));
  // These are queries of the server's own tables. SHOW WARNINGS, SHOW CREATE and the like are not.
  return token.is_any(
      "tables table databases schemas columns fields index indexes keys variables status triggers "
      "events collation charset character");
}

}  // namespace querent::sql
