#include "sql/classify.h"

#include <array>
#include <utility>

#include "sql/builtins.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

struct Rule {
  std::string_view words;
  Effect effect;
  std::string_view reason;
};

constexpr std::array kVerbs{
    Rule{"insert replace merge", Effect::write, "it writes rows"},
    Rule{"update", Effect::write, "it updates rows"},
    Rule{"delete truncate", Effect::write, "it deletes rows"},
    Rule{"create alter drop rename comment", Effect::write, "it changes the schema or an account"},
    Rule{"grant revoke reassign", Effect::write, "it changes privileges"},
    Rule{"call do execute", Effect::write, "it runs code that may write"},
    Rule{"load copy import export attach detach backup", Effect::write, "it touches files"},
    Rule{"prepare", Effect::write, "it prepares a statement that may write"},
    Rule{"lock", Effect::locking_read, "it locks tables"},
    Rule{"begin commit rollback savepoint release end abort", Effect::session, "it controls a transaction"},
    Rule{"use unlock deallocate listen unlisten discard close fetch move", Effect::session,
         "it changes the connection's state"},
    Rule{"help checksum", Effect::read, ""},
    Rule{"pivot unpivot declare handler get", Effect::unknown, "it is not understood"},
};

constexpr std::array kFunctions{
    Rule{"get_lock release_lock release_all_locks pg_advisory_lock pg_advisory_lock_shared pg_advisory_xact_lock "
         "pg_advisory_xact_lock_shared pg_try_advisory_lock pg_try_advisory_xact_lock pg_advisory_unlock "
         "pg_advisory_unlock_all",
         Effect::locking_read, "takes or frees a lock"},
    Rule{"load_file pg_read_file pg_read_binary_file pg_ls_dir pg_stat_file pg_ls_logdir pg_ls_waldir pg_ls_tmpdir "
         "lo_import "
         "lo_export load_extension readfile writefile edit fsdir zipfile getenv",
         Effect::write, "reaches outside the database"},
    Rule{"nextval setval", Effect::write, "changes a sequence"},
    Rule{"set_config fts3_tokenizer", Effect::write, "changes a setting"},
    Rule{"setseed", Effect::session, "changes the connection's state"},
    Rule{"pg_terminate_backend pg_cancel_backend pg_reload_conf pg_stat_reset pg_notify pg_switch_wal pg_promote "
         "lo_create "
         "lo_unlink lo_put lo_from_bytea",
         Effect::write, "acts on the server"},
    Rule{"dblink dblink_exec query_to_xml query_to_xmlschema query_to_xml_and_xmlschema cursor_to_xml ts_stat "
         "ts_rewrite "
         "json_execute_serialized_sql",
         Effect::write, "runs a statement given as text"},
};

/// With or without an argument.
constexpr std::string_view kInspectingPragmas =
    "table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check "
    "integrity_check "
    "quick_check database_list collation_list function_list module_list pragma_list compile_options show show_tables "
    "show_tables_expanded show_databases storage_info database_size version functions collations platform";
/// Without an argument.
constexpr std::string_view kSettingPragmas =
    "application_id auto_vacuum automatic_index busy_timeout cache_size data_version encoding foreign_keys "
    "freelist_count "
    "journal_mode journal_size_limit locking_mode max_page_count mmap_size page_count page_size query_only "
    "recursive_triggers schema_version secure_delete synchronous temp_store trusted_schema user_version "
    "wal_autocheckpoint";

void raise(Classification& result, Effect effect, std::string reason) {
  if (effect <= result.effect) return;
  result.effect = effect;
  result.reason = std::move(reason);
}

const Rule* rule_for(std::string_view word, const auto& rules) {
  for (const Rule& rule : rules) {
    if (among(word, rule.words)) return &rule;
  }
  return nullptr;
}

std::vector<Token> tokens_of(std::string_view text, const Dialect& dialect) {
  std::vector<Token> tokens;
  Lexer lexer(without_bom(text), dialect);
  for (Token token = lexer.next(); token.kind != TokenKind::end && !token.is(";"); token = lexer.next())
    tokens.push_back(token);
  return tokens;
}

Classification by_first_word(std::string_view text, const Dialect& dialect) {
  Lexer lexer(without_bom(text), dialect);
  Token first = lexer.next();
  while (first.is("(")) first = lexer.next();
  Classification result{Effect::read};
  if (first.kind == TokenKind::word) result.verb = upper(first.text);
  result.changes_schema = first.is_any("create alter drop rename comment attach detach import");
  return result;
}

void judge_verb(Classification& result, std::string_view verb) {
  const Rule* rule = rule_for(verb, kVerbs);
  raise(result, rule != nullptr ? rule->effect : Effect::write,
        std::string(rule != nullptr ? rule->reason : "it acts on the server"));
}

void judge_call(Classification& result, const Expr& call, const Dialect& dialect) {
  const std::string_view name = call.name.text;
  const bool is_own = call.schema.empty() || (dialect.postgres && call.schema.text == "pg_catalog");
  const bool is_builtin = is_own && builtin_function(name, dialect) && !(dialect.mysql && call.name.quote != 0);
  if (is_builtin && !dialect.mysql) return;
  if (const Rule* rule = rule_for(name, kFunctions)) {
    raise(result, rule->effect, "it calls " + upper(name) + ", which " + std::string(rule->reason));
  } else if (is_builtin && iequals(name, "last_insert_id") && !call.args.empty()) {
    raise(result, Effect::session, "it sets the connection's last insert id");
  } else if (!is_builtin) {
    result.foreign_calls.push_back({std::string(call.schema.text), std::string(name)});
  }
}

void judge_expressions(Classification& result, const Tree& tree, const Dialect& dialect) {
  const SideEffects& effects = tree.effects;
  if (effects.locks_rows) raise(result, Effect::locking_read, "it locks rows");
  if (effects.sets_variables) raise(result, Effect::session, "it sets a variable");
  if (effects.writes_file) raise(result, Effect::write, "it writes a file");
  if (effects.reads_file) raise(result, Effect::write, "it reads a file");
  if (effects.creates_table) raise(result, Effect::write, "it creates a table");
  if (effects.advances_sequence) raise(result, Effect::write, "it changes a sequence");
  result.changes_schema |= effects.creates_table;
  for (const Expr& expr : tree.exprs) {
    if (expr.kind != ExprKind::call) continue;
    judge_call(result, expr, dialect);
    result.lifts_read_only |= iequals(expr.name.text, "set_config");
  }
  for (const Source& source : tree.sources) {
    if (source.call == nullptr || dialect.mysql || dialect.postgres) continue;
    const std::string_view name = source.table.name.text;
    const bool inspects = iequals(name.substr(0, 7), "pragma_") && among(name.substr(7), kInspectingPragmas);
    if (dialect.duckdb && !inspects && !builtin_function(name, dialect)) {
      raise(result, Effect::write, "it calls " + upper(name) + ", which may reach outside the database");
    }
  }
}

void judge_pragma(Classification& result, const std::vector<Token>& tokens) {
  const size_t place = tokens.size() > 3 && tokens[2].is(".") ? 3 : 1;
  const bool named = place < tokens.size();
  if (named && (tokens[place].is_any(kInspectingPragmas) ||
                (place + 1 == tokens.size() && tokens[place].is_any(kSettingPragmas))))
    return;
  if (named &&
      tokens[place].is_any("foreign_keys busy_timeout cache_size case_sensitive_like recursive_triggers temp_store")) {
    raise(result, Effect::session, "it changes a setting of the connection");
    return;
  }
  raise(result, Effect::write, "it changes a setting of the database");
}

/// SET, RESET and the statements that start a transaction are judged by their words.
void judge_setting(Classification& result, const std::vector<Token>& tokens, const Dialect& dialect) {
  const bool sets = tokens.front().is_any("set reset");
  raise(result, Effect::session, sets ? "it changes the connection's state" : "it controls a transaction");
  for (size_t i = 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const std::string text = lower(unquote(token, dialect));
    const bool leads = i == 1 || tokens[i - 1].is(",");
    result.lifts_read_only |= (token.is("write") && tokens[i - 1].is("read")) ||
                              text.find("read_only") != std::string::npos || text == "access_mode" ||
                              (leads && token.is("all"));
    if ((leads && token.is_any("global persist persist_only")) ||
        (leads && (text.starts_with("@@global") || text.starts_with("@@persist")))) {
      raise(result, Effect::write, "it changes a setting of the server");
    } else if (dialect.mysql && ((leads && token.is_any("password default resource statement")) || token.is("not"))) {
      raise(result, Effect::write, "it changes an account or runs another statement");
    } else if (dialect.duckdb && sets && leads &&
               !token.is_any("variable session local schema search_path timezone time")) {
      raise(result, Effect::write, "it changes a setting of the database");
    }
  }
}

/// The values of `SET @a = (SELECT f())` are judged as the query that would compute them.
void judge_set_values(Classification& result, std::string_view text, const std::vector<Token>& tokens,
                      const Dialect& dialect) {
  text = without_bom(text);
  size_t covered = 0;
  int depth = 0;
  bool computes = false;
  std::string query = "SELECT 0";
  for (size_t i = 1; i <= tokens.size(); ++i) {
    const bool ends = i == tokens.size() || (depth == 0 && tokens[i].is(","));
    if (ends) {
      if (std::exchange(computes, false))
        query.append(", ").append(text.substr(covered, tokens[i - 1].end() - covered));
      covered = 0;
    } else if (covered == 0 && tokens[i].is_any("= := to")) {
      covered = tokens[i].end();
    } else if (tokens[i].is_any("( ) for")) {
      depth += tokens[i].is("(") ? 1 : tokens[i].is(")") ? -1 : 0;
      computes = true;
    }
  }
  const Tree tree = parse(query, dialect);
  if (tree.error) raise(result, Effect::unknown, "it is not understood");
  judge_expressions(result, tree, dialect);
}

void judge_other(Classification& result, std::string_view text, const Statement& statement, const Dialect& dialect) {
  if (!among(statement.verb.text, "pragma set reset begin start discard commit rollback") ||
      !statement.with.tables.empty()) {
    judge_verb(result, statement.verb.text);
    return;
  }
  const std::vector<Token> tokens = tokens_of(text, dialect);
  const Token& verb = tokens.front();
  const Token second = tokens.size() > 1 ? tokens[1] : Token{};
  if (verb.is("pragma")) {
    judge_pragma(result, tokens);
    result.lifts_read_only = result.effect == Effect::write;
  } else if ((verb.is("start") && !second.is("transaction")) || (verb.is("reset") && dialect.mysql) ||
             second.is("prepared")) {
    raise(result, Effect::write, "it acts on the server");
  } else {
    judge_setting(result, tokens, dialect);
    if (verb.is("set") && result.effect == Effect::session) judge_set_values(result, text, tokens, dialect);
  }
}

bool has_own_limit(const Query* query) {
  while (!query->has_limit && query->operands.size() == 1) query = query->operands.front();
  return query->has_limit;
}

bool holds_second_statement(std::string_view text, const Dialect& dialect) {
  Lexer lexer(without_bom(text), dialect);
  bool ended = false;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (ended && !token.is(";")) return true;
    ended = token.is(";");
  }
  return false;
}

}  // namespace

Classification classify(std::string_view statement, const Tree& tree, const Dialect& dialect) {
  Classification result = by_first_word(statement, dialect);
  if (tree.statement == nullptr) {
    raise(result, Effect::unknown, "it is not understood");
    return result;
  }
  const Statement* runs = tree.statement;
  result.verb = upper(runs->verb.text);
  result.has_own_limit = runs->kind == StatementKind::query && has_own_limit(runs->query);
  // A plain EXPLAIN runs no change, but the planner may still call the functions in it.
  const bool only_plans = runs->inner != nullptr && !runs->analyze;
  while (runs->inner != nullptr) runs = runs->inner;
  const bool is_change =
      runs->kind == StatementKind::insert || runs->kind == StatementKind::update || runs->kind == StatementKind::erase;
  if (runs->kind == StatementKind::other) {
    judge_other(result, statement, *runs, dialect);
  } else if (runs->kind != StatementKind::query && runs->kind != StatementKind::show && !(only_plans && is_change)) {
    judge_verb(result, runs->verb.text);
  }
  if (tree.effects.changes_rows && !only_plans) raise(result, Effect::write, "it changes rows");
  judge_expressions(result, tree, dialect);
  if (tree.effects.hides_code) raise(result, Effect::unknown, "it holds a comment that some servers would run");
  return result;
}

Classification classify(std::string_view statement, const Server& server) {
  const Dialect dialect(server);
  // A dump's INSERT runs to megabytes, and is a write whatever else it holds.
  constexpr size_t kLongInsert = size_t{16} * 1024;
  Classification result = by_first_word(statement, dialect);
  if (statement.size() < kLongInsert || !among(result.verb, "insert replace"))
    return classify(statement, parse(statement, dialect), dialect);
  judge_verb(result, result.verb);
  if (holds_second_statement(statement, dialect)) raise(result, Effect::unknown, "it is more than one statement");
  return result;
}

}  // namespace querent::sql
