#include "app/typing.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "base/text.h"
#include "sql/classify.h"
#include "sql/lexer.h"
#include "sql/quote.h"
#include "sql/redact.h"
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

std::vector<TypedStatement> statements_in(std::string_view text, std::optional<size_t> cursor, const Server& server) {
  std::vector<TypedStatement> found;
  sql::Splitter splitter(text);
  for (auto each = cursor ? sql::statement_at(text, *cursor, server) : splitter.next(server); each;
       each = cursor ? std::nullopt : splitter.next(server)) {
    const sql::Classification kind = sql::classify(each->text, server);
    // Except on MySQL, a definition shows to other connections only once it is committed.
    const bool publishes = server.engine != Engine::mysql && kind.verb == "COMMIT";
    found.push_back({each->text, kind.effect <= sql::Effect::locking_read,
                     kind.changes_schema || kind.effect == sql::Effect::unknown || publishes});
  }
  return found;
}

std::vector<Offer> offers(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                          std::string_view before) {
  const std::string qualifier(word.substr(0, word.rfind('.') + 1));
  const std::string start = fold_case(word.substr(qualifier.size()));
  const std::string previous = lower(before.substr(before.find_last_of(" \t\n(") + 1));
  const bool wants_table = previous == "join" || previous == "into" || previous == "from" || previous == "update";
  std::map<std::string, Offer> found;
  const auto offer = [&](const std::string& name, std::string_view kind, const std::string& detail) {
    if (!fold_case(name).starts_with(start)) return;
    const std::string written = qualifier + sql::quote_name_if_needed(name, catalog.server());
    found.emplace(written, Offer{written, kind, detail});
  };
  for (const auto& [name, table] : tables_named(text, catalog)) {
    if (qualifier.empty() ? wants_table : qualifier != name + ".") continue;
    for (const catalog::Column& column : table->columns) offer(column.name, "column", column.type);
  }
  for (const catalog::Table& table : catalog.tables()) {
    if (qualifier.empty() ? catalog.find("", table.name) == &table : qualifier == table.schema + ".")
      offer(table.name, "table", "");
  }
  for (const char* keyword : kKeywords) {
    if (qualifier.empty() && !wants_table && !start.empty() && lower(keyword).starts_with(start))
      found.emplace(keyword, Offer{keyword, "keyword"});
  }
  std::vector<Offer> ordered;
  ordered.reserve(found.size());
  for (auto& entry : found) ordered.push_back(std::move(entry.second));
  return ordered;
}

std::vector<std::string> completions(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                                     std::string_view before) {
  std::vector<std::string> texts;
  for (Offer& each : offers(text, word, catalog, before)) texts.push_back(std::move(each.text));
  return texts;
}

std::string query_of_table(std::string_view schema, std::string_view name, const catalog::Catalog& catalog) {
  const catalog::Table* nearest = catalog.find("", name);
  const bool is_bare = schema.empty() || (nearest != nullptr && nearest->schema == schema);
  return fmt::format("SELECT * FROM {}{}", is_bare ? "" : sql::quote_name_if_needed(schema, catalog.server()) + ".",
                     sql::quote_name_if_needed(name, catalog.server()));
}

bool is_free_of_secrets(std::string_view text, const Server& server) {
  return sql::without_passwords(text, server) == text;
}

}  // namespace querent::app
