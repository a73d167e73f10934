#include "sql/parser.h"
#include "sql/script.h"
#include "sql/words.h"

namespace querent::sql {
namespace {

constexpr std::string_view kOtherVerbs =
    "abort analyze attach backup begin binlog cache call change check checkpoint checksum clone close cluster comment "
    "commit copy deallocate declare detach discard do end execute export fetch flush force get grant handler help "
    "import "
    "install kill listen load lock merge move notify optimize pivot pragma prepare purge reassign refresh reindex "
    "release "
    "repair reset resignal restart revoke rollback savepoint security set shutdown signal start stop uninstall "
    "unlisten "
    "unlock unpivot vacuum xa";

constexpr std::string_view kVerbsThatMysqlLacks =
    "abort attach checkpoint cluster comment copy detach discard export force listen merge move notify pivot pragma "
    "reassign refresh reindex security unlisten unpivot vacuum";

constexpr std::string_view kMysqlShowSubjects =
    "all authors binary binlog char character charset collation contributors count create databases engine engines "
    "errors "
    "events explain analyze function global grants local locales master open package parse_tree plugins privileges "
    "procedure processlist profile profiles relaylog replica replicas schemas session slave status storage table "
    "tables "
    "triggers variables warnings";

}  // namespace

bool Parser::at_query() const { return peek().is_any("select with values table (") || (dialect_.duckdb && at("from")); }

Statement* Parser::statement() {
  const Nested nested(*this);
  Statement& statement = tree_.statements.emplace_back();
  const size_t start = peek().offset;
  With with = with_clause();
  size_t ahead = 0;
  while (peek(ahead).is("(")) ++ahead;
  statement.verb = name_of(peek(ahead));
  if (at_query()) {
    statement.kind = StatementKind::query;
    statement.query = query_after(std::move(with), start);
    return &statement;
  }
  if (!with.tables.empty())
    require(peek().is_any(dialect_.mariadb ? ""
                          : dialect_.mysql ? "update delete"
                                           : "insert replace update delete merge pivot unpivot"));
  statement.with = std::move(with);

  if (at("insert") || (at("replace") && !dialect_.postgres_like)) {
    insert(statement);
  } else if (at("update")) {
    update(statement);
  } else if (at("delete")) {
    erase(statement);
  } else if (at("explain") || ((dialect_.mysql || dialect_.duckdb) && peek().is_any("describe desc")) ||
             (dialect_.duckdb && at("summarize")) ||
             (dialect_.mariadb && at("analyze") && peek(1).is_any("select with format update delete insert ("))) {
    explain(statement);
  } else if (at("show") && !dialect_.sqlite) {
    show(statement);
  } else if ((dialect_.mysql || dialect_.duckdb) && accept("use")) {
    statement.kind = StatementKind::use;
    statement.tables.push_back(table_name());
  } else {
    other(statement);
  }
  return &statement;
}

void Parser::other(Statement& statement) {
  if (peek().is_any("create alter drop rename truncate")) uncertain_ |= !dialect_.mysql;
  if (accept("create")) {
    create(statement);
  } else if (accept("alter")) {
    alter(statement);
  } else if (accept("drop")) {
    drop(statement);
  } else if (accept("rename")) {
    rename(statement);
  } else if (!dialect_.sqlite && accept("truncate")) {
    statement.kind = StatementKind::truncate;
    accept("table");
    statement.tables.push_back(table_name());
    if (!at_end() && (!dialect_.mysql || peek().is_any("wait nowait"))) skip_rest(statement);
  } else if (dialect_.mysql && peek().is_any("analyze optimize repair check checksum")) {
    maintenance(statement);
  } else if (dialect_.mysql && at("set") && peek(1).kind == TokenKind::variable) {
    set_variables(statement);
  } else if (dialect_.mysql && peek().is_any(kVerbsThatMysqlLacks)) {
    reject({peek().offset, peek().text.size()}, "MySQL and MariaDB have no " + upper(peek().text) + " statement");
  } else if (peek().is_any(kOtherVerbs) || (dialect_.mariadb && peek().is_any("if case loop while repeat"))) {
    skip_rest(statement);
  } else {
    unexpected("a statement");
  }
  if (!statement.partial || !at(";")) return;
  // The semicolon may lie inside a stored program's body.
  const size_t end =
      statement.verb.span.offset + first_statement_length(text_.substr(statement.verb.span.offset), dialect_);
  while (peek().offset < end && peek().kind != TokenKind::end) ++next_;
}

void Parser::maintenance(Statement& statement) {
  take();
  accept_any("no_write_to_binlog local");
  expect_any(dialect_.mariadb ? "table tables view" : "table tables");
  each([&] { statement.tables.push_back(table_name()); });
  while (accept_any("quick fast medium extended changed use_frm") || accept("for", "upgrade")) {
  }
  if (!at_end()) skip_rest(statement);
}

/// User variables are read in full. The server's own take bare words as values, and are passed over.
void Parser::set_variables(Statement& statement) {
  take();
  each([&] {
    if (peek().kind != TokenKind::variable || peek().text.starts_with("@@")) {
      skip_rest(statement);
      return;
    }
    Expr* target = literal(ExprKind::constant);
    if (!accept(":=")) expect("=");
    statement.assignments.push_back({target, expression()});
  });
}

void Parser::insert(Statement& statement) {
  statement.kind = StatementKind::insert;
  tree_.effects.changes_rows = true;
  const bool replaces = take().is("replace");
  if (dialect_.mysql) {
    accept_any("low_priority delayed high_priority");
    statement.conditional = !replaces && accept("ignore");
    accept("into");
  } else {
    if (!dialect_.postgres && accept("or")) expect_any("replace ignore abort fail rollback");
    expect("into");
  }
  statement.target = named_table();
  if (!dialect_.mysql && at("as")) statement.target->alias = alias(true);
  statement.partial = dialect_.duckdb && (accept("by", "name") || accept("by", "position"));
  if (!(dialect_.mysql && accept("(", ")")) && at("(") && !at_query_in_parentheses()) {
    take();
    each([&] { statement.columns.push_back(table_name().name); });
    expect(")");
  }
  if (dialect_.postgres && accept("overriding")) next_ += 2;
  insert_rows(statement);
  if (!replaces) upsert(statement);
  if (!dialect_.mysql_since(0) && accept("returning")) statement.returning = select_items();
}

void Parser::insert_rows(Statement& statement) {
  if (dialect_.mysql && accept("set")) {
    statement.assignments = assignments();
  } else if (at("values") || (dialect_.mysql && at("value"))) {
    statement.query = &tree_.queries.emplace_back();
    statement.query->select = values(true);
  } else {
    if (dialect_.mysql || !accept("default", "values")) statement.query = query();
    return;
  }
  if (dialect_.mysql_since(80019) && accept("as")) {
    statement.row_alias = name();
    if (at("(")) statement.row_alias_columns = names_in_parentheses();
  }
}

void Parser::upsert(Statement& statement) {
  if (dialect_.mysql) {
    if (accept("on", "duplicate", "key", "update")) statement.on_conflict = assignments();
    return;
  }
  while (accept("on", "conflict")) {
    if (accept("on", "constraint")) name();
    if (accept("(")) {
      statement.conflict_keys = expressions();
      expect(")");
      if (accept("where")) statement.conflict_keys.push_back(expression());
    }
    expect("do");
    if (accept("nothing")) continue;
    expect("update");
    expect("set");
    statement.on_conflict = assignments();
    if (accept("where")) statement.where = expression();
  }
}

void Parser::update(Statement& statement) {
  statement.kind = StatementKind::update;
  take();
  if (dialect_.mysql) {
    accept("low_priority");
    accept("ignore");
    statement.target = from_list();
  } else {
    if (dialect_.sqlite && accept("or")) take();
    statement.target = source();
  }
  expect("set");
  statement.assignments = assignments();
  if (!dialect_.mysql && accept("from")) statement.from = from_list();
  change_tail(statement);
}

void Parser::erase(Statement& statement) {
  statement.kind = StatementKind::erase;
  take();
  if (!dialect_.mysql) {
    expect("from");
    statement.target = source();
    if (dialect_.postgres_like && accept("using")) statement.from = from_list();
    change_tail(statement);
    return;
  }
  while (accept_any("low_priority quick ignore")) {
  }
  const bool from_first = accept("from");
  const size_t first = next_;
  each([&] {
    TableName table{{}, name()};
    if (!at(".", "*") && accept(".")) table = {table.name, any_name()};
    accept(".", "*");
    statement.tables.push_back(table);
  });
  if (!from_first || at("using")) {
    expect(from_first ? "using" : "from");
    statement.target = from_list();
  } else {
    next_ = first;
    statement.tables.clear();
    statement.target = named_table();
    if (dialect_.mysql_since(80016) || dialect_.mariadb_since(110600)) source_alias(*statement.target);
  }
  change_tail(statement);
}

void Parser::change_tail(Statement& statement) {
  tree_.effects.changes_rows = true;
  if (accept("where")) statement.where = expression();
  const bool returns = !dialect_.mysql || (dialect_.mariadb && statement.kind == StatementKind::erase);
  if (!dialect_.mysql && accept("returning")) statement.returning = select_items();
  if (!dialect_.postgres_like && statement.tables.empty()) {
    if (at("order")) statement.order_by = order_by();
    statement.has_limit = accept("limit");
    if (statement.has_limit) row_count();
  }
  if (returns && accept("returning")) statement.returning = select_items();
}

std::vector<Assignment> Parser::assignments() {
  std::vector<Assignment> list;
  each([&] {
    Expr* target = dialect_.mysql ? reference() : expression(Level::prefix);
    require(!dialect_.mysql || target->kind == ExprKind::column);
    if (!(dialect_.mysql && accept(":="))) expect("=");
    list.push_back({target, value_or_default()});
  });
  return list;
}

Expr* Parser::value_or_default() {
  return at("default") && !peek(1).is("(") && !dialect_.sqlite ? literal(ExprKind::default_value) : expression();
}

void Parser::explain(Statement& statement) {
  statement.kind = StatementKind::explain;
  statement.analyze = take().is("analyze");
  if (dialect_.postgres_like && at("(") && !at_query_in_parentheses()) {
    // Whatever the options say, the statement is taken to run unless none of them could mean ANALYZE.
    for (const size_t close = closers_[next_]; next_ < close;) {
      const Token& option = take();
      statement.analyze |= option.is_any("analyze analyse") || option.kind == TokenKind::quoted_name;
    }
    expect(")");
  }
  if (dialect_.sqlite) accept("query", "plan");
  if (dialect_.mariadb && at("analyze"))
    reject({peek().offset, peek().text.size()}, "MariaDB has no EXPLAIN ANALYZE. Write ANALYZE in place of both words");
  statement.analyze |= !dialect_.sqlite && accept_any("analyze analyse");
  if (dialect_.postgres) accept("verbose");
  if (dialect_.mysql) {
    if (!dialect_.mysql_since(80000)) accept_any("extended partitions");
    if (accept("format", "=")) {
      const Name format = name_or_string();
      if (!dialect_.tidb && !among(format.text, dialect_.mariadb ? "traditional json" : "traditional json tree"))
        reject(format.span, "This server has no such format; JSON is one that it has");
    }
    if (at("into")) into();
    if (dialect_.mysql_since(80200) && (at("for", "schema") || at("for", "database")))
      throw SyntaxError{since(statement.verb.span.offset), "EXPLAIN FOR SCHEMA is not checked", true};
    if (accept("for", "connection")) {
      statement.kind = StatementKind::show;
      expect(TokenKind::number, "a connection's id");
      return;
    }
  }
  if ((dialect_.mysql || (dialect_.duckdb && !iequals(statement.verb.text, "explain"))) &&
      (at_name() || peek().kind == TokenKind::string) && !(dialect_.duckdb && at("values"))) {
    statement.kind = StatementKind::show;
    statement.tables.push_back(named_table()->table);
    if (!at_end()) name_or_string();
    return;
  }
  require(!dialect_.mysql || at_query() || peek().is_any("insert replace update delete"));
  statement.inner = this->statement();
}

/// The forms of SHOW that end in an optional LIKE or WHERE. False where this is none of them.
bool Parser::show_list(Statement& statement) {
  uncertain_ = dialect_.tidb;
  if (peek(1).is_any("variables status")) accept_any("global session local");
  if (accept_any("columns fields index indexes keys")) {
    expect_any("from in");
    TableName& table = statement.tables.emplace_back(table_name());
    if (accept_any("from in")) table.schema = name();
  } else if (accept_any("tables triggers events") || accept("table", "status") || accept("open", "tables")) {
    if (accept_any("from in")) name();
  } else if (!accept_any("variables status databases schemas charset collation") && !accept("character", "set") &&
             !accept("function", "status") && !accept("procedure", "status")) {
    return false;
  }
  if (accept("like")) {
    expect(TokenKind::string, "a pattern in quotes");
  } else if (accept("where")) {
    statement.where = expression();
  } else if (!at_end()) {
    unexpected("LIKE or WHERE");
  }
  return true;
}

void Parser::show(Statement& statement) {
  if (dialect_.duckdb && peek(1).is_any("select from with (")) {
    explain(statement);
    return;
  }
  statement.kind = StatementKind::show;
  take();
  const bool limits = peek().is_any("warnings errors binlog relaylog profile");
  if (dialect_.mysql) {
    if (!dialect_.mariadb) accept("extended");
    accept("full");
    if (show_list(statement)) return;
    if (accept("create", "table") || accept("create", "view")) {
      statement.tables.push_back(table_name());
      return;
    }
    if (dialect_.mysql_since(80400) && peek().is_any("master slave")) {
      reject({peek().offset, peek().text.size()},
             at("master") ? "MySQL 8.4 has no SHOW MASTER. Write SHOW BINARY LOG STATUS or SHOW BINARY LOGS"
                          : "MySQL 8.4 has no SHOW SLAVE. Write SHOW REPLICA STATUS or SHOW REPLICAS");
    }
    uncertain_ = dialect_.tidb;
    if (accept("create")) {
      expect_any("table view database schema event function procedure trigger user sequence package server library");
    } else if (accept("table")) {
      expect("status");
    } else if (!accept_any(kMysqlShowSubjects)) {
      uncertain_ = dialect_.mariadb || dialect_.tidb;
      unexpected("something that SHOW can show");
    }
  }
  while (!at_end() && !at("where")) {
    tree_.effects.reads_file |= dialect_.duckdb && (peek().kind != TokenKind::word);
    if (dialect_.mysql && accept("like")) {
      expect(TokenKind::string, "a pattern in quotes");
      return;
    }
    require(!at("(") || peek(1).is_any("* )"));
    require(!peek().is_any("order group select") && (limits || !at("limit")));
    take();
  }
  if (accept("where")) statement.where = expression();
}

}  // namespace querent::sql
