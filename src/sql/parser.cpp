#include "sql/parser.h"

#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr size_t kShownBytes = 40;

/// The marks of DuckDB's own syntax, which is covered only in its common forms.
constexpr std::string_view kDuckdbExtensions =
    "pivot unpivot pivot_wider pivot_longer summarize describe show at [ { # : -> => := ! ** columns exclude rename "
    "sample tablesample key export_state lambda struct map similar glob merge";

/// Whether two neighbours mark a form of PostgreSQL's that the grammar lacks.
bool is_rare_in_postgres(const Token& first, const Token& second) {
  return (first.is("rows") && second.is("from")) || (first.is("collation") && second.is("for")) ||
         second.is("normalized") || (first.is_any("time timestamp row") && second.is("("));
}

Span span_of(const Token& token) { return {token.offset, token.text.size()}; }

}  // namespace

Tree parse(std::string_view text, const Dialect& dialect) {
  Tree tree;
  try {
    tree.statement = Parser(text, dialect, tree).whole_text();
  } catch (SyntaxError& error) {
    tree.error = std::move(error);
  }
  return tree;
}

const Statement* Parser::whole_text() {
  read_tokens();
  if (at_end()) reject(span_of(peek()), "There is no statement");
  uncertain_ = dialect_.duckdb &&
               std::ranges::any_of(tokens_, [](const Token& token) { return token.is_any(kDuckdbExtensions); });
  uncertain_ |= dialect_.postgres && std::ranges::adjacent_find(tokens_, is_rare_in_postgres) != tokens_.end();
  const Statement* result = statement();
  if (!at_end()) unexpected();
  while (accept(";")) {
  }
  uncertain_ = false;
  if (!at_end()) reject(span_of(peek()), "A second statement starts here, and only one is allowed");
  return result;
}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (++parser.nesting_ <= kMaxNesting) return;
  throw SyntaxError{span_of(parser.peek()), "It is nested more than " + std::to_string(kMaxNesting) + " deep", true};
}

void Parser::check_chain(int height) const {
  if (height <= kMaxChain) return;
  throw SyntaxError{span_of(peek()), "It chains more than " + std::to_string(kMaxChain) + " operators or joins", true};
}

void Parser::read_tokens() {
  Lexer lexer(text_, dialect_, text_.size() - without_bom(text_).size());
  tokens_.reserve(std::min<size_t>(text_.size() / 3, 1024));
  do {
    tokens_.push_back(lexer.next());
    if (tokens_.size() > kMaxTokens)
      throw SyntaxError{{}, "It has more than " + std::to_string(kMaxTokens) + " tokens", true};
  } while (tokens_.back().kind != TokenKind::end);
  tree_.effects.hides_code = lexer.has_skipped_code();

  closers_.assign(tokens_.size(), tokens_.size() - 1);
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].is("(")) open.push_back(i);
    if (tokens_[i].is(")") && !open.empty()) {
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
}

const Token& Parser::take() {
  if (peek().kind == TokenKind::end || peek().kind == TokenKind::invalid) unexpected();
  return tokens_[next_++];
}

bool Parser::accept_any(std::string_view list) {
  if (!peek().is_any(list)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view word) {
  if (!accept(word)) unexpected(upper(word));
}

void Parser::expect_any(std::string_view list) {
  if (accept_any(list)) return;
  constexpr size_t kMostShown = 12;
  std::vector<std::string> words;
  for (const std::string_view word : split(list, ' ')) {
    if (words.size() < kMostShown) words.push_back(upper(word));
  }
  unexpected("one of " + querent::join(words, ", "));
}

const Token& Parser::expect(TokenKind kind, std::string_view what) {
  if (peek().kind != kind) unexpected(what);
  return take();
}

void Parser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  const std::string shown = shorten(token.text.substr(0, token.text.find_first_of("\r\n")), kShownBytes);
  if (token.kind == TokenKind::invalid) {
    const bool unclosed = token.end() == text_.size() && token.text.size() != 1;
    reject(span_of(token), unclosed ? "A quote or comment is never closed" : "Cannot read '" + shown + "'");
  }
  const std::string expected = wanted.empty() ? "" : "; expected " + std::string(wanted);
  if (at_end()) reject({last_end(), 0}, "The statement ends too early" + expected);
  if (wanted == "a name" && token.kind == TokenKind::word) {
    reject(span_of(token), "'" + shown + "' is a reserved word, which is a name only in quotes");
  }
  reject(span_of(token), "Unexpected '" + shown + "'" + expected);
}

void Parser::reject(Span span, std::string message) const { throw SyntaxError{span, std::move(message), uncertain_}; }

void Parser::require(bool allowed) const {
  if (!allowed) unexpected();
}

void Parser::skip_parentheses() {
  if (!at("(")) unexpected("(");
  next_ = closers_[next_];
  expect(")");
}

void Parser::skip_rest(Statement& statement) {
  statement.partial = true;
  while (!at_end()) take();
}

bool Parser::at_name(size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind != TokenKind::word) return token.kind == TokenKind::quoted_name;
  // To MySQL, a word that touches a dot and a further word is a name, reserved or not.
  return !dialect_.reserves(token.text) ||
         (dialect_.mysql && peek(ahead + 1).is(".") && peek(ahead + 1).offset == token.end() &&
          peek(ahead + 2).kind == TokenKind::word && peek(ahead + 2).offset == token.end() + 1);
}

/// Tells `((SELECT 1) UNION ...)` from `((SELECT 1) + 1)` and `((SELECT 1) t JOIN ...)`.
bool Parser::at_query_in_parentheses() const {
  if (!at("(")) return false;
  size_t ahead = 1;
  for (; peek(ahead).is("(") && !dialect_.sqlite; ++ahead) {
    const size_t after = closers_[next_ + ahead] + 1 - next_;
    if (!peek(after).is_any(") union intersect except order limit offset fetch for")) return false;
  }
  const Token& first = peek(ahead);
  if (first.is("values")) return !dialect_.mysql_since(0) || peek(ahead + 1).is("row");
  return first.is_any("select with table") || (dialect_.duckdb && first.is("from"));
}

Name Parser::name_of(const Token& token) {
  Name name{token.text, span_of(token)};
  if (token.kind == TokenKind::quoted_name || token.kind == TokenKind::string) {
    name.quote = token.text.front();
    name.text = tree_.texts.emplace_back(unquote(token, dialect_));
  } else if (dialect_.postgres && std::ranges::any_of(token.text, [](char c) { return c != lower(c); })) {
    name.text = tree_.texts.emplace_back(lower(token.text));
  }
  return name;
}

Name Parser::name() {
  if (!at_name() && (!dialect_.sqlite || peek().kind != TokenKind::string)) unexpected("a name");
  return name_of(take());
}

Name Parser::any_name() { return peek().kind == TokenKind::word && !dialect_.sqlite ? name_of(take()) : name(); }

Name Parser::name_or_string() { return peek().kind == TokenKind::string ? name_of(take()) : name(); }

std::vector<Name> Parser::names_in_parentheses() {
  std::vector<Name> names;
  expect("(");
  each([&] { names.push_back(name()); });
  expect(")");
  return names;
}

TableName Parser::table_name() {
  TableName table{{}, name()};
  for (int dots = dialect_.postgres_like ? 2 : 1; dots > 0 && accept("."); --dots) {
    table = {table.name, any_name()};
  }
  return table;
}

bool Parser::at_last_word_of_item() const {
  return peek(1).kind == TokenKind::end || peek(1).is_any(", ) ; from where order limit offset");
}

Name Parser::alias(bool of_table) {
  const bool takes_string =
      peek(at("as") ? 1 : 0).kind == TokenKind::string && !dialect_.postgres && !(dialect_.mysql && of_table);
  if (accept("as")) {
    if (takes_string) return name_of(take());
    return dialect_.postgres_like && !of_table ? any_name() : name();
  }
  if (takes_string) return name_of(take());
  if (dialect_.postgres && !of_table && peek().kind == TokenKind::word && !at_name() && at_last_word_of_item() &&
      !peek().is_any("array create except fetch for from grant group having intersect into limit offset on order "
                     "returning to union where window with"))
    return any_name();
  if (!at_name()) return {};
  if ((dialect_.sqlite || dialect_.mariadb) && at("window") && peek(2).is("as")) return {};
  if (dialect_.sqlite && peek().is_any("left right full inner outer cross natural indexed")) return {};
  if (dialect_.postgres_like && !of_table &&
      peek().is_any("char character day filter hour minute month over precision second varying within without year")) {
    reject(span_of(peek()), "'" + std::string(peek().text) + "' is an alias only after AS");
  }
  if (dialect_.postgres_like && of_table && at("set") && (at_name(1) || peek(1).is("("))) return {};
  return name();
}

}  // namespace querent::sql
