#include "sql/redact.h"

#include <utility>
#include <vector>

#include "sql/lexer.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr std::string_view kBlanked = "'***'";

bool is_literal(const Token& token) {
  return token.kind == TokenKind::string || token.kind == TokenKind::number || token.kind == TokenKind::invalid;
}

bool is_comment(const Token& token) {
  return token.kind == TokenKind::comment || token.kind == TokenKind::skipped_code;
}

bool is_name(const Token& token) { return token.kind == TokenKind::word || token.kind == TokenKind::quoted_name; }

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
  bool is_in_one() const {
    return (part_ == Part::values || part_ == Part::select) && position_ < columns_.size() && columns_[position_];
  }

  /// Whether this token shows that a secret's value may stand anywhere in the statement.
  bool loses_track(const Token& previous, const Token& token) const {
    if (!lists_one_ || part_ == Part::tail) return false;
    if (part_ == Part::head) return token.is_any("with table") || (depth_ > 0 && token.is("values"));
    if (token.is("select")) return part_ != Part::select || depth_ != list_depth_;
    if (token.is_any("values with table")) return true;
    if (token.is("*") && depth_ == list_depth_ && previous.is_any("select distinct all , .")) return true;
    const bool is_column = is_name(previous) && !token.is("(") && !is_literal(token) &&
                           !previous.is_any("select distinct all null default values value");
    return is_column && is_in_one() && depth_ >= list_depth_;
  }

  void follow(const Token& previous, const Token& token) {
    if (part_ == Part::outside) {
      if (!previous.is("insert") && (!previous.is("replace") || token.is("("))) return;
      part_ = Part::head;
    }
    if (token.kind == TokenKind::symbol) return follow_symbol(token.text);
    if (!is_name(token)) return;
    if (part_ == Part::head && token.is_any(depth_ == 0 ? "values value select" : "select")) {
      part_ = token.is("select") ? Part::select : Part::values;
      if (depth_ > 0) columns_ = std::move(earlier_);
      list_depth_ = depth_ + (part_ == Part::values ? 1 : 0);
    } else if (part_ == Part::head) {
      if (depth_ != 1 || columns_.empty()) return;
      columns_.back() = names_secret(token.text);
      lists_one_ |= columns_.back();
    } else if (depth_ == 0 && (token.is("returning") || (previous.is("on") && token.is_any("duplicate conflict")))) {
      part_ = Part::tail;
    } else if (depth_ <= list_depth_ && token.is("select")) {
      position_ = 0;
    } else if (depth_ <= list_depth_ && token.is_any("from where on union") && !previous.is("distinct")) {
      position_ = columns_.size();
    }
  }

 private:
  enum class Part { outside, head, values, select, tail };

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
  bool lists_one_ = false;
};

/// Follows the expression after `password =` or `SET (name, password) =` to its end.
class AssignedSecret {
 public:
  bool is_in_one() const { return is_in_one_; }

  void follow(const Token& previous, const Token& token) {
    if (is_in_one_) {
      const bool starts_clause = is_name(token) && (previous.kind != TokenKind::symbol || previous.is(")"));
      if (depth_ == 0 && (token.is_any(", )") || starts_clause)) is_in_one_ = false;
      if (token.is_any("( [ case")) ++depth_;
      if (token.is_any(") ] end") && depth_ > 0) --depth_;
    } else if (token.is_any("= :=")) {
      const bool is_target = is_name(previous) || previous.kind == TokenKind::variable;
      is_in_one_ = is_target ? names_secret(previous.text) : previous.is(")") && list_has_one_;
      depth_ = 0;
    } else if (token.is("(")) {
      is_in_list_ = previous.is_any("set ,");
      list_has_one_ = false;
    } else if (is_in_list_ && is_name(token)) {
      list_has_one_ |= names_secret(token.text);
    }
  }

 private:
  bool is_in_one_ = false;
  bool is_in_list_ = false;
  bool list_has_one_ = false;
  int depth_ = 0;
};

/// Follows the tokens of any text and says which of them are secrets.
class Secrets {
 public:
  explicit Secrets(Engine engine) : engine_(engine) {}

  /// Whether, given the next token, any literal of the statement could be a secret.
  bool loses_track(const Token& token) const { return inserted_.loses_track(previous_, token); }

  bool is_secret(const Token& token) {
    const bool is_value = token.kind == TokenKind::string || token.kind == TokenKind::invalid ||
                          (token.kind == TokenKind::number && token.text.size() > 8) ||
                          (token.kind == TokenKind::quoted_name && previous_.is_any("by password"));
    const bool is_account = previous_.is_any("for user") || (in_list_ && previous_.is(","));
    const bool secret = is_value && ((in_statement_ && !is_account) || armed_ || assigned_.is_in_one() ||
                                     call_depth_ > 0 || holds_credentials(token.text));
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
    assigned_.follow(previous_, token);
    previous_ = token;
  }

  Engine engine_;
  Token previous_;
  InsertedSecrets inserted_;
  AssignedSecret assigned_;
  bool about_account_ = false;
  bool in_password_ = false;
  /// The last word named a secret, so its value comes next.
  bool armed_ = false;
  /// The rest of the statement is about credentials.
  bool in_statement_ = false;
  bool in_list_ = false;
  int call_depth_ = 0;
};

enum class Blank { secrets, all_literals };

/// Adds the tokens to blank in the lexer's next statement, and gives the one that ends it.
Token find_secrets(Lexer& lexer, Engine engine, Blank blank, std::vector<Token>& found) {
  const Lexer start = lexer;
  const size_t found_before = found.size();
  Secrets secrets(engine);
  for (;;) {
    const Token token = lexer.next_with_comments();
    if (token.kind == TokenKind::code_mark) continue;
    if (is_comment(token)) {
      if (holds_credentials(token.text)) found.push_back(token);
      continue;
    }
    if (blank == Blank::secrets && secrets.loses_track(token)) {
      lexer = start;
      found.resize(found_before);
      return find_secrets(lexer, engine, Blank::all_literals, found);
    }
    if (token.kind == TokenKind::end || token.is(";")) return token;
    if (secrets.is_secret(token) || (blank == Blank::all_literals && is_literal(token))) found.push_back(token);
  }
}

}  // namespace

std::string without_passwords(std::string_view text, const Server& server) {
  Lexer lexer(text, Dialect(server));
  std::vector<Token> found;
  while (find_secrets(lexer, server.engine, Blank::secrets, found).kind != TokenKind::end) continue;
  std::string result;
  size_t copied = 0;
  for (const Token& token : found) {
    result.append(text.substr(copied, token.offset - copied)).append(is_comment(token) ? "/* *** */" : kBlanked);
    copied = token.end();
  }
  return result.append(text.substr(copied));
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
