#include "sql/quote.h"

#include "sql/lexer.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

std::string enclose(std::string_view text, char quote, bool backslash_escapes) {
  std::string quoted(1, quote);
  quoted.reserve(text.size() + 2);
  for (const char c : text) {
    const size_t special = backslash_escapes ? std::string_view("\\\0\r\x1a", 4).find(c) : std::string_view::npos;
    if (special != std::string_view::npos) {
      quoted += {'\\', "\\0rZ"[special]};
    } else {
      quoted.append(c == quote ? 2 : 1, c);
    }
  }
  return quoted += quote;
}

}  // namespace

std::string quote_name(std::string_view name, const Server& server) {
  return enclose(name, server.engine == Engine::mysql ? '`' : '"', false);
}

std::string quote_name_if_needed(std::string_view name, const Server& server) {
  const Dialect dialect(server);
  const Token token = Lexer(name, dialect).next();
  const bool bare = token.kind == TokenKind::word && token.text == name && !dialect.reserves(name) &&
                    !among(name, "current_date current_time current_timestamp true false") &&
                    !(dialect.mysql && (name.front() == '_' || name.front() == '$')) &&
                    !(dialect.sqlite && among(name, "cast raise")) && !(dialect.postgres && lower(name) != name);
  return bare ? std::string(name) : quote_name(name, server);
}

std::string quote_text(std::string_view text, const Server& server) {
  return enclose(text, '\'', Dialect(server).backslash_escapes);
}

}  // namespace querent::sql
