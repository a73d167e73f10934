#include "sql/lexer.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex(char c) { return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'f'); }
bool is_letter(char c) { return (lower(c) >= 'a' && lower(c) <= 'z') || c == '_' || (c & 0x80) != 0; }
bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
bool is_name_part(char c) { return is_alphanumeric(c) || c == '$'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != kNowhere; }

/// DuckDB turns these into blanks before it parses, so a word that holds one is not the word that it seems.
bool holds_wide_blank(std::string_view word) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"\u00a0", "\xe2\x80", "\xe2\x81", "\u3000", "\ufeff"},
      [word](std::string_view blank) { return word.find(blank) != kNowhere; });
}

/// PostgreSQL's operators are runs of these signs. One ends in + or - only if it also holds a rarer sign.
size_t operator_length(std::string_view text) {
  constexpr size_t kLongest = 63;
  size_t length = 0;
  while (length < std::min(text.size(), kLongest) && is_one_of(text[length], "+-*/<>=~!@#%^&|`?")) {
    if (length > 0 && among(text.substr(length, 2), "-- /*")) break;
    ++length;
  }
  if (text.substr(0, length).find_first_of("~!@#%^&|`?") == kNowhere) {
    while (length > 1 && is_one_of(text[length - 1], "+-")) --length;
  }
  return length;
}

char escaped(char c) {
  constexpr std::string_view kLetters = "nrtb0Z";
  constexpr std::string_view kMeanings("\n\r\t\b\0\x1a", kLetters.size());
  const size_t found = kLetters.find(c);
  return found == kNowhere ? c : kMeanings[found];
}

}  // namespace

bool Token::is_any(std::string_view list) const {
  return (kind == TokenKind::word || kind == TokenKind::symbol) && among(text, list);
}

Token Lexer::next() {
  for (;;) {
    const Token token = next_with_comments();
    if (token.kind != TokenKind::comment && token.kind != TokenKind::code_mark &&
        token.kind != TokenKind::skipped_code) {
      return token;
    }
  }
}

Token Lexer::next_with_comments() {
  skip_while(is_blank);
  const size_t start = position_;
  const TokenKind kind = scan();
  if (kind == TokenKind::word || kind == TokenKind::quoted_name) name_end_ = position_;
  return {kind, text_.substr(start, position_ - start), start};
}

void Lexer::skip_while(bool (*wanted)(char)) {
  while (wanted(peek())) ++position_;
}

TokenKind Lexer::scan() {
  if (position_ >= text_.size()) return std::exchange(in_code_, false) ? TokenKind::invalid : TokenKind::end;
  const char c = peek();
  if (is_letter(c) || (dialect_.mysql && position_ == qualifier_end_ && is_digit(c))) return word();
  if (is_digit(c) || (c == '.' && is_digit(peek(1)) && position_ != name_end_)) return number();
  if (at_line_comment()) {
    position_ = std::min(text_.find_first_of(dialect_.postgres_like ? "\n\r" : "\n", position_), text_.size());
    return TokenKind::comment;
  }
  if (c == '/' && peek(1) == '*') return block_comment();
  if (c == '*' && peek(1) == '/' && in_code_) {
    position_ += 2;
    in_code_ = false;
    return TokenKind::code_mark;
  }
  if (c == '\'' || (c == '"' && !dialect_.double_quotes_name)) {
    return quoted(TokenKind::string, c, dialect_.backslash_escapes);
  }
  if (c == '"' || (c == '`' && !dialect_.postgres_like)) return quoted(TokenKind::quoted_name, c, false);
  if (c == '[' && dialect_.sqlite) return quoted(TokenKind::quoted_name, ']', false);
  if (c == '@' && dialect_.mysql) return variable();
  if (c == '$') return dialect_.mysql ? word() : dollar();
  if ((c == '?' && !dialect_.postgres) || (dialect_.sqlite && is_one_of(c, ":@") && is_name_part(peek(1)))) {
    ++position_;
    if (!dialect_.mysql) skip_while(c == '?' ? is_digit : is_name_part);
    return TokenKind::parameter;
  }
  return symbol();
}

bool Lexer::at_line_comment() const {
  if (peek() == '#') return dialect_.mysql;
  if (peek() != '-' || peek(1) != '-') return false;
  return !dialect_.mysql || static_cast<unsigned char>(peek(2)) <= ' ' || peek(2) == '\x7f';
}

TokenKind Lexer::block_comment() {
  position_ += 2;
  if (dialect_.mysql && peek() == '!') return executable_comment(1);
  if (dialect_.mysql && peek(1) == '!' && is_one_of(peek(), "MT")) {
    if (dialect_.mariadb && peek() == 'M') return executable_comment(2);
    skipped_code_ = true;
    return rest_of_comment(TokenKind::skipped_code, 1);
  }
  return rest_of_comment(TokenKind::comment, dialect_.postgres_like ? INT_MAX : 1);
}

TokenKind Lexer::executable_comment(size_t opener) {
  position_ += opener;
  size_t digits = 0;
  while (digits < 6 && is_digit(peek(digits))) ++digits;
  if (digits == 6 && !dialect_.mariadb && !is_blank(peek(6))) digits = 5;
  if (digits >= 5) {
    const int wanted = *parse_number<int>(text_.substr(position_, digits));
    position_ += digits;
    const bool for_mysql_alone = dialect_.mariadb && opener == 1 && wanted >= 50700 && wanted <= 99999;
    if (!dialect_.tidb && (wanted > dialect_.version || for_mysql_alone)) {
      skipped_code_ = true;
      return rest_of_comment(TokenKind::skipped_code, 2);
    }
  }
  in_code_ = true;
  return TokenKind::code_mark;
}

TokenKind Lexer::rest_of_comment(TokenKind kind, int deepest) {
  for (int depth = 1; position_ < text_.size(); ++position_) {
    if (peek() == '/' && peek(1) == '*' && depth < deepest) {
      ++depth;
      ++position_;
    } else if (peek() == '*' && peek(1) == '/') {
      ++position_;
      if (--depth > 0) continue;
      ++position_;
      return kind;
    }
  }
  return dialect_.sqlite ? kind : TokenKind::invalid;
}

TokenKind Lexer::quoted(TokenKind kind, char close, bool escapes) {
  for (++position_; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    if (c == '\\' && escapes) {
      ++position_;
    } else if (c == close) {
      ++position_;
      if (peek() != close || close == ']') return kind;
    }
  }
  position_ = text_.size();
  return TokenKind::invalid;
}

TokenKind Lexer::number() {
  const size_t start = position_;
  const auto digits = dialect_.duckdb ? +[](char c) { return is_digit(c) || c == '_'; } : is_digit;
  bool whole = true;
  if (peek() == '0' && is_one_of(peek(1), dialect_.mysql ? "xb" : "xX") && is_hex(peek(2))) {
    position_ += 2;
    skip_while(is_hex);
  } else {
    skip_while(digits);
    if (peek() == '.') {
      whole = false;
      ++position_;
      skip_while(digits);
    }
    if (lower(peek()) == 'e' && is_digit(peek(is_one_of(peek(1), "+-") ? 2 : 1))) {
      whole = false;
      position_ += 2;
      skip_while(is_digit);
    }
  }
  if (dialect_.mysql && whole && is_name_part(peek())) {
    position_ = start;
    return word();
  }
  return (dialect_.postgres || dialect_.sqlite) && is_letter(peek()) ? TokenKind::invalid : TokenKind::number;
}

TokenKind Lexer::word() {
  const size_t start = position_;
  const char prefix = lower(peek());
  if (peek(1) == '\'' && is_one_of(prefix, dialect_.mysql ? "xbn" : dialect_.sqlite ? "x" : "xbne")) {
    ++position_;
    if (prefix == 'x' || prefix == 'b') return quoted(TokenKind::number, '\'', false);
    return quoted(TokenKind::string, '\'', prefix == 'e' || dialect_.backslash_escapes);
  }
  if (dialect_.postgres_like && prefix == 'u' && peek(1) == '&' && is_one_of(peek(2), "'\"")) {
    position_ += 2;
    // A name spelled in escapes could be any function's, so it is not read at all.
    return quoted(peek() == '"' ? TokenKind::invalid : TokenKind::string, peek(), false);
  }
  skip_while(is_name_part);
  return dialect_.duckdb && holds_wide_blank(text_.substr(start, position_ - start)) ? TokenKind::invalid
                                                                                     : TokenKind::word;
}

TokenKind Lexer::dollar() {
  const size_t start = position_++;
  const bool numbered = is_digit(peek());
  skip_while(numbered ? is_digit : is_alphanumeric);
  if (dialect_.sqlite || numbered || peek() != '$')
    return position_ > start + 1 ? TokenKind::parameter : TokenKind::invalid;
  const std::string_view tag = text_.substr(start, ++position_ - start);
  const size_t close = text_.find(tag, position_);
  position_ = close == kNowhere ? text_.size() : close + tag.size();
  return close == kNowhere ? TokenKind::invalid : TokenKind::string;
}

TokenKind Lexer::variable() {
  position_ += peek(1) == '@' ? 2 : 1;
  if (is_one_of(peek(), "'\"`")) {
    const bool is_string = peek() == '\'' || (peek() == '"' && !dialect_.double_quotes_name);
    return quoted(TokenKind::variable, peek(), is_string && dialect_.backslash_escapes);
  }
  skip_while([](char c) { return is_name_part(c) || c == '.'; });
  return TokenKind::variable;
}

TokenKind Lexer::symbol() {
  const std::string_view rest = text_.substr(position_);
  size_t length = 1;
  if (rest[0] == '.' && position_ == name_end_) qualifier_end_ = position_ + 1;
  if (!is_one_of(rest[0], "(),.;")) {
    if (dialect_.postgres_like && rest[0] != ':') {
      length = std::max<size_t>(operator_length(rest), 1);
    } else if (among(rest.substr(0, 3), "<=> ->>")) {
      length = 3;
    } else if (among(rest.substr(0, 2), ":: := <= >= <> != << >> || && -> ==")) {
      length = 2;
    }
  }
  position_ += length;
  return rest[0] < ' ' ? TokenKind::invalid : TokenKind::symbol;
}

std::string unquote(const Token& token, const Dialect& dialect) {
  std::string_view text = token.text;
  if (token.kind != TokenKind::string && token.kind != TokenKind::quoted_name) return std::string(text);
  if (text.front() == '$') {
    const size_t tag = text.find('$', 1) + 1;
    return std::string(text.substr(tag, text.size() - 2 * tag));
  }
  const bool escapes = token.kind == TokenKind::string && (dialect.backslash_escapes || lower(text.front()) == 'e');
  const char close = text.back();
  text.remove_suffix(1);
  text.remove_prefix(text.find_first_of("'\"`[") + 1);
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    if (escapes && text[i] == '\\' && i + 1 < text.size()) {
      value += escaped(text[++i]);
    } else {
      value += text[i];
      if (text[i] == close) ++i;
    }
  }
  return value;
}

}  // namespace querent::sql
