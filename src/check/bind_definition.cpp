#include <algorithm>

#include "base/text.h"
#include "catalog/build.h"
#include "check/binder.h"
#include "sql/lexer.h"
#include "sql/words.h"

namespace querent::check {

using sql::KeyKind;
using sql::StatementKind;
using Change = sql::TableChange::Kind;

catalog::Table Binder::new_table(const sql::TableName& name) {
  if (!name.schema.empty() && !schema_.is_read(name.schema.text) && !may_be_unread(name)) {
    report(kind::kUnknownTable, name.schema.span, name.schema.text,
           fmt::format("There is no {} '{}'", dialect_.mysql ? "database" : "schema", name.schema.text));
  }
  return {.schema = std::string(name.schema.empty() ? schema_.current() : name.schema.text),
          .name = std::string(name.name.text)};
}

void Binder::bind_create(const sql::Statement& create) {
  const sql::TableName& name = create.tables.front();
  catalog::Table table = new_table(name);
  const bool exists = schema_.find(table.schema, table.name) != nullptr;
  if (exists && !create.conditional && !create.replaces)
    invalid(name.name.span, fmt::format("Table '{}' exists already", table.name));
  if (create.partial) unchecked("The end of this definition is not checked");
  if (create.kind == StatementKind::create_view) table.kind = catalog::TableKind::view;
  if (const catalog::Table* model = create.tables.size() > 1 ? find_table(create.tables.back()) : nullptr) {
    table.columns = model->columns;
    table.indexes = model->indexes;
  }
  if (create.query != nullptr) {
    Relation& columns = relations_.emplace_back();
    bind_view_or_rows(create, columns);
    const auto is_declared = [&](const Field& field) {
      return std::ranges::any_of(create.changes, [&](const sql::TableChange& change) {
        return same_column(change.column.name.text, field.name);
      });
    };
    for (const Field& field : columns.fields) {
      if (!columns.open && !is_declared(field)) table.columns.push_back({std::string(field.name)});
    }
  }
  apply_changes(create, table);
  if (report_.findings.empty() && !(exists && create.conditional)) schema_.put(std::move(table));
}

void Binder::bind_view_or_rows(const sql::Statement& create, Relation& columns) {
  Block& result = bind_query(*create.query, nullptr);
  if (dialect_.mysql && create.kind == StatementKind::create_view) {
    // The server makes up a name for an expression whose text is taken.
    std::unordered_set<std::string_view> seen;
    for (size_t i = 0; i < result.outputs.size(); ++i) {
      Output& output = result.outputs[i];
      const bool is_named = output.aliased || output.field != nullptr;
      if (!seen.insert(output.name).second && !is_named)
        output.name = made_names_.emplace_back(fmt::format("Name_exp_{}", i + 1));
    }
    // It applies ONLY_FULL_GROUP_BY when the view is read.
    std::erase_if(report_.findings, [this](const Finding& finding) {
      const bool is_late = finding.kind == kind::kGrouping && finding.message.starts_with("Column ");
      if (is_late) warn("unreadable-view", {finding.offset, finding.length}, finding.message);
      return is_late;
    });
  }
  take_outputs(columns, result, create.columns, open_block(nullptr));
}

void Binder::bind_alter(const sql::Statement& alter) {
  const sql::TableName& name = alter.tables.front();
  if (alter.conditional && schema_.find(name.schema.text, name.name.text) == nullptr) return;
  const catalog::Table* old = find_table(name);
  if (alter.partial) unchecked("This kind of ALTER TABLE is not checked");
  if (old == nullptr || relation_of(old, name.name).open) return;
  catalog::Table table = *old;
  apply_changes(alter, table);
  if (!report_.findings.empty()) return;
  schema_.drop(*old);
  schema_.put(std::move(table));
}

void Binder::apply_changes(const sql::Statement& statement, catalog::Table& table) {
  const std::vector<const sql::TableChange*> changes = catalog::in_order(statement.changes);
  if (changes.size() > catalog::kMaxTableChanges)
    throw PastLimit{fmt::format("It makes more than {} changes to a table", catalog::kMaxTableChanges)};
  for (const sql::TableChange* change : changes) {
    if (!change->conditional) check_change(*change, statement, table);
    catalog::apply(*change, text_, table);
  }
  Block& block = open_block(nullptr);
  if (!table.columns.empty()) block.rows = rows_of(relation_of(&table, statement.tables.front().name));
  for (const sql::TableChange& change : statement.changes) {
    check_default(change.column);
    bind_clause(change.column.generated, block, Clause::other);
    for (const Expr* expr : change.key.expressions) bind_clause(expr, block, Clause::other);
    if (change.kind == Change::add_key && change.key.kind == KeyKind::foreign) check_key(change.key, table);
    const auto leads = [&](const catalog::Index& index) {
      return std::ranges::any_of(index.columns,
                                 [&](const std::string& name) { return same_column(name, change.column.name.text); });
    };
    if (dialect_.mysql && change.column.auto_increment && change.column.type != "serial" &&
        std::ranges::none_of(table.indexes, leads)) {
      invalid(change.column.name.span, "An AUTO_INCREMENT column must be in a key");
    }
  }
}

void Binder::check_change(const sql::TableChange& change, const sql::Statement& statement,
                          const catalog::Table& table) {
  const auto must_have = [&](const sql::Name& name) {
    if (!name.empty() && catalog::find_column(table, name.text) == nullptr)
      field_named(name, relation_of(&table, {table.name}));
  };
  const auto has_index = [&](std::string_view name) {
    return std::ranges::any_of(table.indexes, [&](const catalog::Index& index) { return iequals(index.name, name); });
  };
  const sql::Name& fresh = change.kind == Change::rename_column ? change.new_name.name : change.column.name;
  // The steps of one ALTER TABLE happen at once, so two columns may swap names.
  const auto frees_name = [&](const sql::TableChange& other) {
    const sql::Name& given = other.kind == Change::rename_column ? other.new_name.name : other.column.name;
    return &other > &change && !given.empty() && iequals(other.subject.text, fresh.text) &&
           !iequals(given.text, fresh.text);
  };
  if (!fresh.empty() && !iequals(fresh.text, change.subject.text) &&
      std::ranges::none_of(statement.changes, frees_name) &&
      std::ranges::any_of(table.columns,
                          [&](const catalog::Column& column) { return same_column(column.name, fresh.text); })) {
    invalid(fresh.span, fmt::format("Table '{}' has a column '{}' already", table.name, fresh.text));
  }
  if (change.kind == Change::drop_key || change.kind == Change::rename_key) {
    if (dialect_.mysql && !has_index(change.subject.text))
      invalid(change.subject.span, fmt::format("Table '{}' has no index '{}'", table.name, change.subject.text));
    return;
  }
  must_have(change.subject);
  if (change.kind != Change::add_key || change.key.kind == KeyKind::check) return;
  const sql::KeyDefinition& key = change.key;
  std::ranges::for_each(key.columns, must_have);
  if (key.kind == KeyKind::primary && std::ranges::any_of(table.indexes, &catalog::Index::primary)) {
    invalid(key.columns.front().span, fmt::format("Table '{}' has a primary key already", table.name));
  } else if (key.kind != KeyKind::foreign && !key.name.empty() && has_index(key.name.text)) {
    invalid(key.name.span, fmt::format("Table '{}' has an index '{}' already", table.name, key.name.text));
  }
}

void Binder::check_key(const sql::KeyDefinition& key, const catalog::Table& table) {
  const sql::TableName& name = key.referenced;
  const bool is_own = same_table(name.name.text, table.name);
  // SQLite never looks for the other table, and MySQL not after a script has turned foreign_key_checks off.
  if (dialect_.sqlite || (!is_own && !schema_.checks_references())) return;
  const Relation& parent = relation_of(is_own ? &table : find_table(name), name.name);
  for (const sql::Name& column : key.referenced_columns) field_named(column, parent);
  if (!key.referenced_columns.empty() && key.referenced_columns.size() != key.columns.size())
    invalid(name.name.span, "A foreign key needs as many columns as it refers to");
}

void Binder::rename_table(const catalog::Table& table, const sql::TableName& name) {
  catalog::Table renamed = table;
  const catalog::Table place = new_table(name);
  if (schema_.find(place.schema, place.name) != nullptr)
    invalid(name.name.span, fmt::format("Table '{}' exists already", place.name));
  if (!report_.findings.empty()) return;
  renamed.schema = place.schema;
  renamed.name = place.name;
  schema_.drop(table);
  schema_.put(std::move(renamed));
}

void Binder::bind_other(const sql::Statement& statement) {
  const std::vector<sql::TableName>& tables = statement.tables;
  if (statement.kind == StatementKind::use) {
    const sql::Name& name = tables.front().name;
    if (dialect_.mysql && !schema_.is_read(name.text) && !may_be_unread({name, name}))
      report(kind::kUnknownTable, name.span, name.text, fmt::format("There is no database '{}'", name.text));
    if (report_.findings.empty()) schema_.use(name.text);
  } else if (statement.kind == StatementKind::create_function) {
    schema_.add_function(tables.front().name.text);
    unchecked("The body of a stored program is not checked");
  } else if (statement.kind == StatementKind::other) {
    for (const sql::Assignment& assignment : statement.assignments)
      bind_clause(assignment.value, open_block(nullptr), Clause::other);
    bind_maintenance(statement);
    if (statement.partial) bind_unread(statement);
  } else {
    const bool renames = statement.kind == StatementKind::rename_tables;
    for (size_t i = 0; i < tables.size(); i += renames ? 2 : 1) {
      if (statement.conditional && schema_.find(tables[i].schema.text, tables[i].name.text) == nullptr) continue;
      const catalog::Table* table = find_table(tables[i]);
      if (table != nullptr && renames) rename_table(*table, tables[i + 1]);
      if (table != nullptr && statement.kind == StatementKind::drop_tables) schema_.drop(*table);
    }
  }
}

/// ANALYZE TABLE and its like are accepted for a missing table, and say so in their result.
void Binder::bind_maintenance(const sql::Statement& statement) {
  const size_t earlier = report_.findings.size();
  for (const sql::TableName& table : statement.tables) find_table(table);
  for (const Finding& finding : std::span(report_.findings).subspan(earlier))
    warn("missing-table", {finding.offset, finding.length}, finding.message, finding.suggestions);
  report_.findings.resize(earlier);
}

/// Follows what a statement that is known only by its words means for those after it.
void Binder::bind_unread(const sql::Statement& statement) {
  const std::string verb = upper(statement.verb.text);
  sql::Lexer lexer(text_, dialect_, statement.verb.span.end());
  sql::Token word = lexer.next();
  if (sql::among(verb, "begin commit rollback") && (word.kind == sql::TokenKind::end || word.is(";"))) return;
  if (verb == "START" && word.is("transaction") && lexer.next().kind == sql::TokenKind::end) return;
  unchecked(fmt::format("This kind of {} statement is not checked", verb));
  const std::string text = lower(text_);
  if (verb == "SET" && text.find("foreign_key_checks") != std::string::npos) schema_.stop_checking_references();
  if (sql::among(verb, "create drop") && word.is_any("database schema")) {
    do {
      word = lexer.next();
    } while (word.is_any("if not exists"));
    verb == "CREATE" ? schema_.add_schema(unquote(word, dialect_)) : schema_.empty_schema(unquote(word, dialect_));
  } else if (sql::among(verb, "call execute do attach import load") ||
             (verb == "CREATE" && word.is_any("extension virtual macro foreign sequence")) ||
             text.find("search_path") != std::string::npos) {
    schema_.lose_track();
  }
}

}  // namespace querent::check
