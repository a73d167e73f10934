#include "sql/rewrite.h"

#include <utility>
#include <vector>

#include "sql/classify.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr std::string_view kBlanked = "'***'";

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

bool is_literal(const Token& token) {
  return token.kind == TokenKind::string || token.kind == TokenKind::number || token.kind == TokenKind::invalid;
}

bool names_secret(std::string_view word) {
  std::string name = lower(word);
  std::erase_if(name, [](char c) { return c == '`' || c == '"' || c == '[' || c == ']'; });
  return name.find("password") != std::string::npos || name.find("passwd") != std::string::npos ||
         name.find("secret") != std::string::npos || name.ends_with("token") ||
         among(name, "pwd key_id encryption_key account_key api_key connection_string rekey hexkey");
}

/// A connection string or URL with a password in it, or a statement inside a string that sets one.
bool holds_credentials(std::string_view literal) {
  std::string text;
  for (const char c : lower(literal)) {
    const bool is_blank = c == ' ' || (c >= '\t' && c <= '\r');
    if (!is_blank || !text.ends_with(' ')) text += is_blank ? ' ' : c;
  }
  for (const std::string_view mark :
       {"password=", "password =", "passwd=", "pwd=", "identified by", "identified with", "password '", "password e'",
        "password $", "password %l", "identified via", "accountkey="}) {
    if (text.find(mark) != std::string::npos) return true;
  }
  const size_t scheme = text.find("://");
  const size_t at = text.rfind('@');
  return scheme != std::string::npos && at != std::string::npos && text.find(':', scheme + 3) < at;
}

/// Follows an INSERT that lists its columns, to tell where its values go into one that is named like a secret.
class InsertedSecrets {
 public:
  bool is_in_one() const { return part_ >= Part::values && position_ < columns_.size() && columns_[position_]; }

  void follow(const Token& previous, const Token& token) {
    if (part_ == Part::outside) {
      if (!previous.is("insert") && (!previous.is("replace") || token.is("("))) return;
      part_ = Part::head;
    }
    if (token.kind == TokenKind::symbol) return follow_symbol(token.text);
    if (token.kind != TokenKind::word && token.kind != TokenKind::quoted_name) return;
    if (part_ == Part::head && token.is_any(depth_ == 0 ? "values value select" : "select")) {
      part_ = token.is("select") ? Part::select : Part::values;
      if (depth_ > 0) columns_ = std::move(earlier_);
      list_depth_ = depth_ + (part_ == Part::values ? 1 : 0);
    } else if (part_ == Part::head && depth_ == 1 && !columns_.empty()) {
      columns_.back() = names_secret(token.text);
    } else if (part_ == Part::select && depth_ == list_depth_ && token.is_any("select from where")) {
      position_ = token.is("select") ? 0 : columns_.size();
    } else if (part_ != Part::head && depth_ == 0 && token.is_any("on returning")) {
      columns_.clear();
    }
  }

 private:
  enum class Part { outside, head, values, select };

  void follow_symbol(std::string_view symbol) {
    if (symbol == "(" || symbol == "[") {
      if (++depth_ == 1 && part_ == Part::head) earlier_ = std::exchange(columns_, {false});
      if (depth_ == 1 && part_ == Part::values) position_ = 0;
    } else if (symbol == ")" || symbol == "]") {
      if (--depth_ < 0) *this = {};
    } else if (symbol == "," && part_ == Part::head) {
      if (depth_ == 1) columns_.push_back(false);
    } else if (symbol == "," && depth_ == list_depth_) {
      ++position_;
    }
  }

  Part part_ = Part::outside;
  /// For each name in the last parentheses, and in those before them, whether it is a secret's.
  std::vector<bool> columns_;
  std::vector<bool> earlier_;
  size_t position_ = 0;
  int depth_ = 0;
  int list_depth_ = 0;
};

/// Follows the tokens of any text and says which of them are secrets.
class Secrets {
 public:
  explicit Secrets(Engine engine) : engine_(engine) {}

  bool is_secret(const Token& token) {
    const bool is_value = token.kind == TokenKind::string || token.kind == TokenKind::invalid ||
                          (token.kind == TokenKind::number && token.text.size() > 8) ||
                          (token.kind == TokenKind::quoted_name && previous_.is_any("by password"));
    const bool is_account = previous_.is_any("for user") || (in_list_ && previous_.is(","));
    const bool secret =
        is_value && ((in_statement_ && !is_account) || armed_ || call_depth_ > 0 || holds_credentials(token.text));
    in_password_ = is_in_place_of_password(token);
    const bool result = secret || in_password_ || (inserted_.is_in_one() && is_literal(token));
    follow(token);
    return result;
  }

 private:
  /// A password is one even where its quotes were forgotten or a word before it is misspelt.
  bool is_in_place_of_password(const Token& token) const {
    if (token.is_any("; ,")) return false;
    if (in_password_ && token.offset == previous_.end()) return true;
    if (previous_.is("by")) return (about_account_ || in_list_) && !token.is_any("random password");
    return previous_.is("password") && about_account_ && engine_ == Engine::postgres && !token.is("null");
  }

  void follow(const Token& token) {
    if (token.is("(") &&
        (call_depth_ > 0 ||
         previous_.is_any("password old_password aes_encrypt aes_decrypt crypt pgp_sym_encrypt pgp_sym_decrypt")))
      ++call_depth_;
    if (token.is(")") && call_depth_ > 0) --call_depth_;
    about_account_ |= previous_.is_any("create alter") && token.is_any("user role");
    in_list_ |= token.is("identified");
    in_statement_ |= token.is("identified") || (token.is("password") && previous_.is("set")) ||
                     (token.is("secret") && previous_.is_any("create replace persistent temporary"));
    if (token.kind == TokenKind::word || token.kind == TokenKind::quoted_name || token.kind == TokenKind::variable) {
      armed_ = (armed_ && token.is("to")) || names_secret(token.text) || (token.is("key") && previous_.is("pragma"));
    } else if (token.kind != TokenKind::string) {
      armed_ &= token.is_any("= := =>");
    }
    inserted_.follow(previous_, token);
    previous_ = token;
    if (token.is(";")) *this = Secrets(engine_);
  }

  Engine engine_;
  Token previous_;
  InsertedSecrets inserted_;
  bool about_account_ = false;
  bool in_password_ = false;
  /// The last word named a secret, so its value comes next.
  bool armed_ = false;
  /// The rest of the statement is about credentials.
  bool in_statement_ = false;
  bool in_list_ = false;
  int call_depth_ = 0;
};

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

std::string without_passwords(std::string_view text, const Server& server) {
  Lexer lexer(text, Dialect(server));
  Secrets secrets(server.engine);
  std::string result;
  size_t copied = 0;
  for (Token token = lexer.next_with_comments(); token.kind != TokenKind::end; token = lexer.next_with_comments()) {
    const bool is_comment = token.kind == TokenKind::comment || token.kind == TokenKind::skipped_code;
    if (token.kind == TokenKind::code_mark || !(is_comment ? holds_credentials(token.text) : secrets.is_secret(token)))
      continue;
    result.append(text.substr(copied, token.offset - copied)).append(is_comment ? "/* *** */" : kBlanked);
    copied = token.end();
  }
  return result.append(text.substr(copied));
}

bool has_keyword(std::string_view text, const Server& server, std::string_view keywords) {
  Lexer lexer(text, Dialect(server));
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::word && token.is_any(keywords)) return true;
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

std::string without_literals(std::string_view text, const Server& server) {
  const Dialect dialect(server);
  Lexer lexer(text, dialect);
  std::string result;
  size_t end = 0;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.offset > end && !result.empty()) result += ' ';
    result += is_literal(token) ? "?" : token.text;
    end = token.end();
  }
  return result;
}

}  // namespace querent::sql
