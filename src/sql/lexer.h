#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/text.h"
#include "sql/dialect.h"

namespace querent::sql {

enum class TokenKind {
  end,
  word,
  quoted_name,
  string,
  number,  ///< also X'00' and 0b1
  variable,
  parameter,
  symbol,
  comment,
  code_mark,     ///< the `/*!50000` or `*/` around text that MySQL runs
  skipped_code,  ///< a whole executable comment that is meant for another version
  invalid,       ///< a stray byte, or a quote or comment that is never closed
};

struct Token {
  TokenKind kind = TokenKind::end;
  /// As written, quotes included. Points into the lexer's text.
  std::string_view text;
  size_t offset = 0;

  size_t end() const { return offset + text.size(); }
  /// It is this keyword or symbol.
  bool is(std::string_view what) const {
    return iequals(text, what) && (kind == TokenKind::word || kind == TokenKind::symbol);
  }
  /// It is one of these blank-separated keywords or symbols.
  bool is_any(std::string_view list) const;
};

/// Cuts text into tokens by the server's own rules. Any bytes are accepted. A copy looks ahead.
class Lexer {
 public:
  Lexer(std::string_view text, const Dialect& dialect, size_t position = 0)
      : text_(text), dialect_(dialect), position_(position) {}

  /// The next token that the server's parser would see.
  Token next();
  /// The next token, comments and their marks included.
  Token next_with_comments();

  bool in_executable_comment() const { return in_code_; }
  bool has_skipped_code() const { return skipped_code_; }

 private:
  char peek(size_t ahead = 0) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }
  void skip_while(bool (*wanted)(char));
  TokenKind scan();
  bool at_line_comment() const;
  TokenKind block_comment();
  TokenKind executable_comment(size_t opener);
  TokenKind rest_of_comment(TokenKind kind, int deepest);
  TokenKind quoted(TokenKind kind, char close, bool escapes);
  TokenKind number();
  TokenKind word();
  TokenKind dollar();
  TokenKind variable();
  TokenKind symbol();

  std::string_view text_;
  Dialect dialect_;
  size_t position_;
  /// Where the last name ended, and where a dot straight after it ended: in `t.1a`, `1a` is a name.
  size_t name_end_ = std::string_view::npos;
  size_t qualifier_end_ = std::string_view::npos;
  bool in_code_ = false;
  bool skipped_code_ = false;
};

/// What a string or a quoted name stands for. Any other token is itself.
std::string unquote(const Token& token, const Dialect& dialect);

}  // namespace querent::sql
