#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace querent::app {

/// What has been typed into a shell so far.
struct Typed {
  /// It ends in a semicolon or `\G`, outside any quote, comment or compound body.
  bool is_complete = false;
  bool is_vertical = false;
  /// Without the `\G`.
  std::string_view sql;
};

Typed read_typed(std::string_view text, const Server& server);

struct TypedStatement {
  std::string_view text;
  /// It is a query, so that running it again, for more rows or another order, repeats no change.
  bool repeatable = false;
  bool may_change_schema = false;
};

/// All the statements of `text`, or the one at the byte `cursor`.
std::vector<TypedStatement> statements_in(std::string_view text, std::optional<size_t> cursor, const Server& server);

struct Offer {
  std::string text;
  /// "column", "table" or "keyword".
  std::string_view kind;
  /// A column's type.
  std::string detail;
};

/// The tables, and the columns of those that `text` names, that `word` is the beginning of. After `alias.`, they are
/// that table's columns. Where the text `before` the word ends in FROM or the like, they are only tables.
std::vector<Offer> offers(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                          std::string_view before);
/// Their texts alone.
std::vector<std::string> completions(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                                     std::string_view before = {});

/// The query for a table's rows, with its name as a person would write it.
std::string query_of_table(std::string_view schema, std::string_view name, const catalog::Catalog& catalog);

/// Whether the text may go into a history file: it holds no password.
bool is_free_of_secrets(std::string_view text, const Server& server);

}  // namespace querent::app
