#include "sql/script.h"

#include <algorithm>
#include <vector>

#include "sql/lexer.h"

namespace querent::sql {
namespace {

/// Follows a statement's tokens to tell whether a semicolon lies inside a stored program's body.
class Blocks {
 public:
  explicit Blocks(const Dialect& dialect) : dialect_(dialect) {}

  bool is_program() const { return state_ == State::program; }
  bool open() const { return !blocks_.empty() || (dialect_.postgres && parentheses_ > 0); }

  /// `ahead` stands just after `token`.
  void take(const Token& token, const Lexer& ahead) {
    if (token.kind == TokenKind::symbol) parentheses_ += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (state_ == State::plain) return;
    if (state_ != State::program) read_header(token, ahead);
    if (is_program() && parentheses_ == 0 && token.kind == TokenKind::word && !previous_.is_any(". end")) {
      read_body(token, ahead);
    }
    // The END of a CASE expression may be followed by a word that opens or closes on its own account.
    previous_ = token.is("end") && !previous_.is(";") && !Lexer(ahead).next().is("repeat") ? Token{} : token;
  }

 private:
  enum class State { start, header, program, plain };
  enum class Block { statements, case_of };

  void read_header(const Token& token, Lexer ahead) {
    if (state_ == State::start) {
      const bool compound = dialect_.mariadb && (token.is_any("if case loop while repeat") ||
                                                 (token.is("begin") && ahead.next().is("not")));
      state_ = compound ? State::program : token.is_any("create alter") ? State::header : State::plain;
    } else if (token.is_any("procedure function trigger event package")) {
      state_ = State::program;
    } else if (token.is_any("table view index database schema user role sequence type as")) {
      state_ = State::plain;
    }
  }

  void read_body(const Token& token, Lexer ahead) {
    const Token next = ahead.next();
    if (token.is("end")) {
      if (blocks_.empty() || (previous_.is(";") && next.is("for"))) return;
      if (previous_.is_any("; begin atomic") || next.is("repeat") || blocks_.back() == Block::case_of)
        blocks_.pop_back();
    } else if (token.is("case")) {
      blocks_.push_back(Block::case_of);
    } else if (opens_block(token, next, ahead)) {
      blocks_.push_back(Block::statements);
    }
  }

  bool opens_block(const Token& token, const Token& next, const Lexer& after_next) const {
    if (token.is("begin")) {
      if (dialect_.postgres_like) return next.is("atomic");
      const bool is_name = (next.kind == TokenKind::symbol && !next.is("(")) ||
                           next.is_any("from as into and or is in between then int date datetime") ||
                           previous_.is_any(", = < > select by where and or set declare");
      return !is_name;
    }
    if (!dialect_.mysql) return false;
    if (token.is("if"))
      return !previous_.is_any("table view procedure function trigger event index database schema column user") &&
             !is_call(next, after_next);
    return token.is_any("loop while") || (token.is("repeat") && !next.is("("));
  }

  /// IF(a, b, c) has commas in its parentheses; IF (a) THEN has none.
  static bool is_call(const Token& next, Lexer ahead) {
    for (int depth = next.is("(") ? 1 : 0; depth > 0;) {
      const Token token = ahead.next();
      if (token.kind == TokenKind::end) break;
      if (depth == 1 && token.is(",")) return true;
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
    return false;
  }

  Dialect dialect_;
  State state_ = State::start;
  std::vector<Block> blocks_;
  long parentheses_ = 0;
  Token previous_;
};

/// Where a client's delimiter starts in or at `token`. It may cling to a word, as in END$$.
std::optional<size_t> find_delimiter(std::string_view script, const Token& token, std::string_view delimiter) {
  const bool can_hold =
      token.kind == TokenKind::word || token.kind == TokenKind::number || token.kind == TokenKind::symbol ||
      (token.kind == TokenKind::variable && token.text.find_first_of("'\"`") == std::string_view::npos);
  const size_t found =
      script.substr(token.offset, (can_hold ? token.text.size() - 1 : 0) + delimiter.size()).find(delimiter);
  return found == std::string_view::npos ? std::nullopt : std::optional(token.offset + found);
}

/// The first word of a DELIMITER line's rest, without its quotes.
std::string_view delimiter_in(std::string_view rest) {
  rest = trim(rest);
  rest = rest.substr(0, rest.find_first_of(" \t"));
  const bool quoted = rest.size() > 2 && rest.front() == rest.back() && rest.find_first_of("'\"`") == 0;
  return quoted ? rest.substr(1, rest.size() - 2) : rest;
}

struct Extent {
  size_t end;
  /// Where the search for the next statement starts.
  size_t resume;
};

Extent find_end(std::string_view script, size_t start, const Dialect& dialect, std::string_view delimiter) {
  Lexer lexer(script, dialect, start);
  Blocks blocks(dialect);
  const bool custom = delimiter != ";";
  for (size_t end = start;;) {
    const bool in_code = lexer.in_executable_comment();
    const Token token = lexer.next_with_comments();
    if (token.kind == TokenKind::end) return {end, script.size()};
    if (const auto found = custom && !in_code ? find_delimiter(script, token, delimiter) : std::nullopt) {
      return {*found > token.offset ? *found : end, *found + delimiter.size()};
    }
    if (token.kind == TokenKind::comment) continue;
    if (token.is(";") && !in_code && !blocks.open() && !(custom && blocks.is_program())) return {end, token.end()};
    if (token.kind != TokenKind::code_mark) blocks.take(token, lexer);
    end = token.end();
  }
}

}  // namespace

std::optional<ScriptStatement> Splitter::next(const Server& server) {
  const Dialect dialect(server);
  if (position_ == 0) position_ = script_.size() - without_bom(script_).size();
  const auto move_to = [this](size_t position) {
    line_ += std::count(script_.begin() + position_, script_.begin() + position, '\n');
    position_ = position;
  };
  for (;;) {
    const Token first = Lexer(script_, dialect, position_).next_with_comments();
    move_to(first.offset);
    if (first.kind == TokenKind::end) return std::nullopt;
    if (first.kind == TokenKind::comment || first.kind == TokenKind::skipped_code) {
      move_to(first.end());
      continue;
    }
    if (dialect.mysql && first.is("delimiter")) {
      const size_t line_end = std::min(script_.find('\n', position_), script_.size());
      if (const auto wanted = delimiter_in(script_.substr(first.end(), line_end - first.end())); !wanted.empty()) {
        delimiter_ = wanted;
        move_to(line_end);
        continue;
      }
    }
    const Extent extent = find_end(script_, position_, dialect, delimiter_);
    const ScriptStatement statement{trim(script_.substr(position_, extent.end - position_)), position_, line_};
    move_to(extent.resume);
    if (!statement.text.empty()) return statement;
  }
}

std::optional<ScriptStatement> statement_at(std::string_view script, size_t offset, const Server& server) {
  Splitter splitter(script);
  std::optional<ScriptStatement> found = splitter.next(server);
  while (const auto next = splitter.next(server)) {
    if (next->offset > offset) break;
    found = next;
  }
  return found;
}

size_t first_statement_length(std::string_view text, const Dialect& dialect) {
  return find_end(text, 0, dialect, ";").end;
}

}  // namespace querent::sql
