#include "app/typing.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/quote.h"
#include "sql/rewrite.h"
#include "sql/script.h"

namespace querent::app {
namespace {

constexpr std::array kKeywords{"SELECT",      "DISTINCT", "FROM",  "WHERE",  "JOIN",        "LEFT JOIN", "GROUP BY",
                               "HAVING",      "ORDER BY", "LIMIT", "UNION",  "INSERT INTO", "VALUES",    "UPDATE",
                               "DELETE FROM", "EXPLAIN",  "BEGIN", "COMMIT", "ROLLBACK",    "BETWEEN",   "EXISTS"};

/// By each name and alias in the text. A statement that is half typed has no tree, so this goes by neighbours.
std::map<std::string, const catalog::Table*> tables_named(std::string_view text, const catalog::Catalog& catalog) {
  const sql::Dialect dialect(catalog.server());
  std::map<std::string, const catalog::Table*> tables;
  const catalog::Table* last = nullptr;
  sql::Lexer lexer(text, dialect);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.is("AS")) continue;
    const bool is_name = token.kind == sql::TokenKind::quoted_name ||
                         (token.kind == sql::TokenKind::word && !dialect.reserves(token.text));
    const std::string name = sql::unquote(token, dialect);
    const catalog::Table* table = is_name ? catalog.find("", name) : nullptr;
    if (is_name && (table != nullptr || last != nullptr)) tables.emplace(name, last != nullptr ? last : table);
    last = table;
  }
  return tables;
}

}  // namespace

Typed read_typed(std::string_view text, const Server& server) {
  Typed typed{.sql = trim(text)};
  typed.is_vertical = typed.sql.ends_with("\\G");
  if (typed.is_vertical) typed.sql.remove_suffix(2);
  // It is complete if something typed next would be a statement of its own.
  const std::string probe = fmt::format("{}{}\nnext", typed.sql, typed.is_vertical ? ";" : "");
  sql::Splitter splitter(probe);
  while (const auto statement = splitter.next(server)) typed.is_complete = statement->text == "next";
  return typed;
}

std::vector<std::string> completions(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                                     std::string_view before) {
  const std::string qualifier(word.substr(0, word.rfind('.') + 1));
  const std::string start = fold_case(word.substr(qualifier.size()));
  const std::string previous = lower(before.substr(before.find_last_of(" \t\n(") + 1));
  const bool wants_table = previous == "join" || previous == "into" || previous == "from" || previous == "update";
  std::set<std::string> found;
  const auto offer = [&](const std::string& name) {
    if (fold_case(name).starts_with(start)) found.insert(qualifier + sql::quote_name_if_needed(name, catalog.server()));
  };
  for (const auto& [name, table] : tables_named(text, catalog)) {
    if (qualifier.empty() ? wants_table : qualifier != name + ".") continue;
    for (const catalog::Column& column : table->columns) offer(column.name);
  }
  for (const catalog::Table& table : catalog.tables()) {
    if (qualifier.empty() ? catalog.find("", table.name) == &table : qualifier == table.schema + ".") offer(table.name);
  }
  for (const char* keyword : kKeywords) {
    if (qualifier.empty() && !wants_table && !start.empty() && lower(keyword).starts_with(start)) found.insert(keyword);
  }
  return {found.begin(), found.end()};
}

bool is_free_of_secrets(std::string_view text, const Server& server) {
  return sql::without_passwords(text, server) == text;
}

}  // namespace querent::app
