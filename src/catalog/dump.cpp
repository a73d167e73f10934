#include "catalog/dump.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "catalog/build.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/script.h"

namespace querent::catalog {
namespace {

using sql::StatementKind;

constexpr size_t kHeaderBytes = 2048;
constexpr size_t kMostGaps = 20;

/// The rest of the header's line that has `label` in it.
std::string_view header_value(std::string_view header, std::string_view label) {
  const size_t start = header.find(label);
  if (start == std::string_view::npos) return {};
  header.remove_prefix(start + label.size());
  return trim(header.substr(0, header.find('\n')));
}

Server server_of(std::string_view header) {
  Server server;
  const std::string_view version = header_value(header, "-- Server version");
  if (version_number(version) > 0) server.version = version_number(version);
  if (version.find("MariaDB") != std::string_view::npos || (version.empty() && header.starts_with("/*M!"))) {
    server.flavor = Flavor::mariadb;
    if (version.empty()) server.version = 101100;
    server.sql_mode = "STRICT_TRANS_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION";
  }
  return server;
}

class DumpReader {
 public:
  explicit DumpReader(std::string_view header)
      : server_(server_of(header)), dialect_(server_), database_(header_value(header, "    Database:")) {
    if (database_.empty()) database_ = "main";
  }

  Result<Catalog> read(std::string_view dump) {
    sql::Splitter splitter(dump);
    while (const auto statement = splitter.next(server_)) {
      if (!sql::Lexer(statement->text, dialect_).next().is_any("create alter drop rename use")) continue;
      const sql::Tree tree = parse(statement->text);
      if (tree.statement != nullptr && tree.statement->changes.size() <= kMaxTableChanges) {
        carry_out(*tree.statement, statement->text);
      } else {
        note_gap(*statement, tree.error ? tree.error->message : "It has too many columns and keys");
      }
    }
    if (tables_.empty())
      return fail(Errc::usage, "the dump defines no table{}{}", gaps_.empty() ? "" : ". ",
                  gaps_.empty() ? "" : gaps_.front());
    return Catalog(finish());
  }

 private:
  using Key = std::pair<std::string, std::string>;

  /// A script may be for an older server than it says, or have been dumped under ANSI_QUOTES.
  sql::Tree parse(std::string_view text) const {
    sql::Tree tree = sql::parse(text, dialect_);
    if (!tree.error) return tree;
    for (const Server& other : {Server{.version = 50744}, Server{.flavor = Flavor::mariadb, .version = 110800},
                                Server{.sql_mode = "ANSI_QUOTES"}}) {
      if (sql::Tree retried = sql::parse(text, sql::Dialect(other)); !retried.error) return retried;
    }
    return tree;
  }

  Key key_of(const sql::TableName& name) const {
    return {name.schema.empty() ? database_ : std::string(name.schema.text), std::string(name.name.text)};
  }

  void carry_out(const sql::Statement& statement, std::string_view text) {
    if (statement.tables.empty()) return;
    const Key key = key_of(statement.tables.front());
    switch (statement.kind) {
      case StatementKind::use: database_ = key.second; break;
      case StatementKind::create_function:
        functions_[key] = {key.first, key.second,
                           statement.parameters < 0 ? std::nullopt : std::optional(statement.parameters)};
        break;
      case StatementKind::create_table:
      case StatementKind::create_view:
        if (!statement.conditional || !tables_.contains(key)) put(created(statement, text));
        break;
      case StatementKind::alter_table:
        if (auto old = tables_.extract(key)) put(changed(std::move(old.mapped()), statement, text));
        break;
      case StatementKind::drop_tables:
        for (const sql::TableName& name : statement.tables) tables_.erase(key_of(name));
        break;
      case StatementKind::rename_tables:
        for (size_t i = 0; i < statement.tables.size(); i += 2) {
          auto old = tables_.extract(key_of(statement.tables[i]));
          if (old) std::tie(old.mapped().schema, old.mapped().name) = key_of(statement.tables[i + 1]);
          if (old) put(std::move(old.mapped()));
        }
        break;
      default: break;
    }
  }

  void put(Table table) {
    Key key{table.schema, table.name};
    tables_.insert_or_assign(std::move(key), std::move(table));
  }

  static Table changed(Table table, const sql::Statement& statement, std::string_view text) {
    if (!statement.comment.empty()) table.comment = statement.comment;
    for (const sql::TableChange* change : in_order(statement.changes)) apply(*change, text, table);
    return table;
  }

  Table created(const sql::Statement& statement, std::string_view text) const {
    const auto model = statement.tables.size() > 1 ? tables_.find(key_of(statement.tables.back())) : tables_.end();
    Table table = model == tables_.end() ? Table{} : model->second;
    table.foreign_keys.clear();
    std::tie(table.schema, table.name) = key_of(statement.tables.front());
    for (const sql::Name& name : statement.columns) table.columns.push_back({std::string(name.text)});
    if (statement.kind == StatementKind::create_view) {
      table.kind = TableKind::view;
      table.definition = text.substr(statement.query->span.offset, statement.query->span.length);
    }
    table = changed(std::move(table), statement, text);
    if (statement.query != nullptr && statement.columns.empty() && !add_result_columns(*statement.query, text, table))
      table.columns.clear();
    return table;
  }

  /// False where a star hides them.
  bool add_result_columns(const sql::Query& query, std::string_view text, Table& table) const {
    const sql::Query* first = &query;
    while (first->select == nullptr) first = first->operands.front();
    const sql::Source* from = first->select->from;
    for (const auto& [expr, alias] : first->select->items) {
      const bool is_column = expr->kind == sql::ExprKind::column;
      const Table* source = from == nullptr || !query.with.tables.empty() ? nullptr : table_in(*from, *expr);
      if (expr->kind == sql::ExprKind::star) {
        if (source == nullptr || source->columns.empty() || table.columns.size() > kMaxTableChanges) return false;
        for (const Column& column : source->columns) {
          if (!column.invisible) table.columns.push_back({column.name, column.type});
        }
        continue;
      }
      const std::string_view name = !alias.empty() ? alias.text
                                    : is_column || expr->kind == sql::ExprKind::string
                                        ? expr->name.text
                                        : text.substr(expr->span.offset, expr->span.length);
      const Column* origin = is_column && source != nullptr ? find_column(*source, expr->name.text) : nullptr;
      if (table.kind == TableKind::view || find_column(table, name) == nullptr)
        table.columns.push_back({std::string(name), origin == nullptr ? "" : origin->type});
    }
    return true;
  }

  /// The table that a column or star is of, where its qualifier or a lone table says so.
  const Table* table_in(const sql::Source& from, const sql::Expr& column) const {
    if (from.kind == sql::SourceKind::join && !column.table.empty()) {
      const Table* left = table_in(*from.left, column);
      return left != nullptr ? left : table_in(*from.right, column);
    }
    if (from.kind != sql::SourceKind::table ||
        (!column.table.empty() && column.table.text != (from.alias.empty() ? from.table.name : from.alias).text))
      return nullptr;
    const auto found = tables_.find(key_of(from.table));
    return found == tables_.end() ? nullptr : &found->second;
  }

  /// The table is kept without columns, so that what uses it is unchecked rather than wrong.
  void note_gap(const sql::ScriptStatement& statement, const std::string& reason) {
    if (gaps_.size() < kMostGaps)
      gaps_.push_back(fmt::format("The statement at line {} could not be read: {}", statement.line, reason));
    sql::Lexer lexer(statement.text, dialect_);
    sql::Token token = lexer.next();
    if (!token.is_any("create alter")) return;
    while (token.kind != sql::TokenKind::end && !token.is_any("table view (")) token = lexer.next();
    if (!token.is_any("table view")) return;
    Table table{.schema = database_, .kind = token.is("view") ? TableKind::view : TableKind::table};
    do {
      token = lexer.next();
    } while (token.is_any("if not exists"));
    table.name = unquote(token, dialect_);
    if (lexer.next().is(".")) table.schema = std::exchange(table.name, unquote(lexer.next(), dialect_));
    if (token.kind == sql::TokenKind::word || token.kind == sql::TokenKind::quoted_name) put(std::move(table));
  }

  Contents finish() {
    Contents contents{.server = server_, .gaps = std::move(gaps_)};
    for (auto& [key, table] : tables_) {
      if (contents.read_schemas.empty() || contents.read_schemas.back() != key.first)
        contents.read_schemas.push_back(key.first);
      contents.tables.push_back(std::move(table));
    }
    for (auto& [key, function] : functions_) contents.functions.push_back(std::move(function));
    const auto& read = contents.read_schemas;
    contents.search_path = {std::ranges::count(read, database_) > 0 ? database_ : read.front()};
    for (const char* system : {"information_schema", "mysql", "performance_schema", "sys"}) {
      if (std::ranges::count(read, system) == 0) contents.unread_schemas.emplace_back(system);
    }
    return contents;
  }

  Server server_;
  sql::Dialect dialect_;
  std::string database_;
  std::map<Key, Table> tables_;
  std::map<Key, Function> functions_;
  std::vector<std::string> gaps_;
};

}  // namespace

Result<Catalog> read_dump(std::string_view dump) {
  dump = without_bom(dump);
  return DumpReader(dump.substr(0, kHeaderBytes)).read(dump);
}

}  // namespace querent::catalog
