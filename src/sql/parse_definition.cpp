#include "sql/parser.h"

namespace querent::sql {
namespace {

using Change = TableChange::Kind;

constexpr std::string_view kTableOptions =
    "engine auto_increment avg_row_length charset checksum table_checksum collate compression connection "
    "delay_key_write "
    "encryption engine_attribute insert_method key_block_size max_rows min_rows pack_keys password row_format "
    "secondary_engine secondary_engine_attribute stats_auto_recalc stats_persistent stats_sample_pages tablespace "
    "storage "
    "autoextend_size page_checksum transactional sequence algorithm lock";

}  // namespace

bool Parser::condition() { return accept("if", "not", "exists") || accept("if", "exists"); }

void Parser::create(Statement& statement) {
  const bool or_replace = accept("or", "replace");
  statement.replaces = or_replace;
  for (;;) {
    if (accept("algorithm", "=") || accept("sql", "security")) {
      take();
    } else if (accept("definer", "=")) {
      take();
      if (peek().kind == TokenKind::variable) take();
      accept("(", ")");
    } else if (accept_any(dialect_.mysql ? "temporary" : "temporary temp")) {
      statement.replaces = true;
    } else if (!accept_any(dialect_.mysql ? "aggregate" : "unlogged materialized")) {
      break;
    }
  }
  const KeyKind index = accept("unique")     ? KeyKind::unique
                        : accept("fulltext") ? KeyKind::fulltext
                        : accept("spatial")  ? KeyKind::spatial
                                             : KeyKind::index;
  if (dialect_.mysql && !dialect_.tidb &&
      (peek().is_any("materialized type extension domain temp unlogged virtual global clustered nonclustered") ||
       (!dialect_.mariadb &&
        (at("sequence") || (or_replace && peek().is_any("table index function procedure trigger"))))))
    unexpected(or_replace && !at("materialized") ? "VIEW, since nothing else takes OR REPLACE" : "");
  if (accept("table")) {
    create_table(statement);
  } else if (accept("view")) {
    create_view(statement);
  } else if (accept("index")) {
    create_index(statement, index);
  } else if (accept("function")) {
    create_function(statement);
  } else {
    skip_rest(statement);
  }
}

void Parser::create_table(Statement& statement) {
  statement.kind = StatementKind::create_table;
  statement.conditional = condition();
  statement.tables.push_back(table_name());
  if (at("like") || at("(", "like")) {
    const bool enclosed = accept("(");
    take();
    statement.tables.push_back(table_name());
    if (enclosed) expect(")");
    return;
  }
  if (at("(") && !at_query_in_parentheses()) {
    take();
    each([&] { table_element(statement); });
    expect(")");
  }
  while (table_option(statement)) accept(",");
  if (at("partition") || (!dialect_.mysql && !at_end() && !at("as"))) {
    skip_rest(statement);
    return;
  }
  accept_any("ignore replace");
  if (accept("as") || at_query() || statement.changes.empty()) statement.query = query();
}

bool Parser::table_option(Statement& statement) {
  if (dialect_.sqlite) return accept("without", "rowid") || accept("strict");
  if (!dialect_.mysql) return false;
  if (dialect_.mariadb && accept("with", "system", "versioning")) return true;
  accept("default");
  const bool is_comment = accept("comment");
  const bool is_engines_own = dialect_.mariadb && peek(1).is("=") && at_name();
  if (is_engines_own && !is_comment) {
    take();
  } else if (!is_comment && !accept_any(kTableOptions) && !accept("character", "set") && !accept("data", "directory") &&
             !accept("index", "directory") && !accept("union")) {
    return false;
  }
  accept("=");
  if (is_comment) {
    statement.comment = unquote(expect(TokenKind::string, "a string"), dialect_);
  } else if (at("(")) {
    skip_parentheses();
  } else {
    take();
  }
  return true;
}

void Parser::create_view(Statement& statement) {
  statement.kind = StatementKind::create_view;
  statement.conditional = !dialect_.mysql_since(0) && condition();
  statement.tables.push_back(table_name());
  if (at("(")) statement.columns = names_in_parentheses();
  expect("as");
  statement.query = query();
  if (!accept("with")) return;
  accept_any("cascaded local");
  expect("check");
  expect("option");
}

void Parser::create_index(Statement& statement, KeyKind kind) {
  statement.kind = StatementKind::alter_table;
  TableChange change{Change::add_key};
  change.key.kind = kind;
  if (dialect_.postgres) accept("concurrently");
  change.conditional = (!dialect_.mysql_since(0) && condition()) || statement.replaces;
  if (!(dialect_.postgres && at("on"))) change.key.name = table_name().name;
  key_options();
  expect("on");
  statement.tables.push_back(named_table()->table);
  key_parts(change.key);
  while (table_option(statement)) {
  }
  if (!dialect_.mysql && accept("where")) change.key.expressions.push_back(expression());
  statement.changes.push_back(std::move(change));
}

void Parser::create_function(Statement& statement) {
  statement.kind = StatementKind::create_function;
  condition();
  statement.tables.push_back(table_name());
  statement.parameters = -1;
  if (!accept("(", ")") && accept("(")) {
    for (statement.parameters = 1; !accept(")");) {
      if (at("(")) {
        skip_parentheses();
      } else if (take().is(",")) {
        ++statement.parameters;
      }
    }
  } else if (tokens_[next_ - 1].is(")")) {
    statement.parameters = 0;
  }
  skip_rest(statement);
}

void Parser::alter(Statement& statement) {
  if (dialect_.mariadb) accept_any("online ignore");
  if (dialect_.mysql && accept("view")) {
    statement.replaces = true;
    create_view(statement);
    return;
  }
  if (!accept("table")) {
    skip_rest(statement);
    return;
  }
  statement.kind = StatementKind::alter_table;
  statement.conditional = !dialect_.mysql_since(0) && condition();
  if (dialect_.postgres) accept("only");
  statement.tables.push_back(table_name());
  if (!at_end()) each([&] { alteration(statement); });
}

/// Reads a step that names no column or key, if one is next.
bool Parser::whole_table_alteration() {
  if (!accept("convert", "to")) return accept("force") || accept("disable", "keys") || accept("enable", "keys");
  if (!accept("character", "set") && !accept("char", "set")) expect("charset");
  take();
  if (accept("collate")) take();
  return true;
}

void Parser::alteration(Statement& statement) {
  TableChange change;
  const auto subject = [&](Change kind) {
    change.kind = kind;
    change.conditional = !dialect_.mysql_since(0) && condition();
    change.subject = name();
  };
  if (dialect_.mysql && whole_table_alteration()) return;
  if (peek(1).is("partition") || at("partition") ||
      (peek(1).is_any("system period") && peek(2).is_any("versioning for if"))) {
    skip_rest(statement);
  } else if (dialect_.mysql && accept("alter", "index")) {
    // To the schema, this is a renaming that keeps the name.
    subject(Change::rename_key);
    change.new_name.name = change.subject;
    if (dialect_.mariadb) accept("not");
    expect_any(dialect_.mariadb ? "ignored" : "visible invisible");
    statement.changes.push_back(change);
  } else if (accept("add")) {
    require(!dialect_.mariadb || !at("period"));
    accept("column");
    const bool listed = accept("(");
    do {
      table_element(statement);
    } while (listed && accept(","));
    if (listed) expect(")");
  } else if (dialect_.mysql && peek().is_any("modify change")) {
    const bool keeps_name = take().is("modify");
    accept("column");
    subject(Change::replace_column);
    if (keeps_name) --next_;
    column_definition(statement, change);
  } else if (accept("drop", "primary", "key")) {
    statement.changes.push_back({Change::drop_key, {"PRIMARY", since(tokens_[next_ - 2].offset)}});
  } else if (accept("drop")) {
    const bool is_constraint = accept("foreign", "key") || accept_any("constraint check");
    const bool is_key = is_constraint || (dialect_.mysql && accept_any("index key"));
    if (!is_key) accept("column");
    subject(is_key ? Change::drop_key : Change::drop_column);
    change.conditional |= is_constraint;
    accept_any("cascade restrict");
    statement.changes.push_back(change);
  } else if (accept("rename")) {
    if (peek().is_any("column index key") || (!dialect_.mysql && !at("to"))) {
      const bool is_key = accept_any("index key constraint");
      accept("column");
      subject(is_key ? Change::rename_key : Change::rename_column);
      expect("to");
    } else {
      change.kind = Change::rename_table;
      accept_any("to as");
    }
    change.new_name = table_name();
    statement.changes.push_back(change);
  } else if (at("alter") && !peek(1).is_any("index check constraint")) {
    take();
    accept("column");
    subject(Change::touch_column);
    statement.changes.push_back(change);
    if (dialect_.mysql)
      require(at("set", "default") || at("drop", "default") || at("set", "visible") || at("set", "invisible"));
    while (!at_end() && !at(",")) at("(") ? skip_parentheses() : static_cast<void>(take());
  } else if (table_option(statement)) {
    while (table_option(statement)) {
    }
  } else {
    require(!dialect_.mysql || peek().is_any("alter convert disable enable discard import force order remove upgrade "
                                             "with without wait nowait secondary_load secondary_unload"));
    skip_rest(statement);
  }
}

void Parser::drop(Statement& statement) {
  accept("temporary");
  if (dialect_.mysql && accept("index")) {
    statement.kind = StatementKind::alter_table;
    const bool conditional = dialect_.mariadb && condition();
    statement.changes.push_back({Change::drop_key, name(), conditional});
    expect("on");
    statement.tables.push_back(table_name());
    while (table_option(statement)) {
    }
  } else if (accept_any("table tables view")) {
    statement.kind = StatementKind::drop_tables;
    statement.conditional = condition();
    each([&] { statement.tables.push_back(table_name()); });
    accept_any("cascade restrict");
  } else {
    skip_rest(statement);
  }
}

void Parser::rename(Statement& statement) {
  if (!accept_any("table tables")) {
    skip_rest(statement);
    return;
  }
  statement.kind = StatementKind::rename_tables;
  statement.conditional = dialect_.mariadb && condition();
  each([&] {
    statement.tables.push_back(table_name());
    expect("to");
    statement.tables.push_back(table_name());
  });
}

}  // namespace querent::sql
