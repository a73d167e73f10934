#pragma once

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

/// The tables, and the columns of those that `text` names, that `word` is the beginning of. After `alias.`, they are
/// that table's columns. Where the text `before` the word ends in FROM or the like, they are only tables.
std::vector<std::string> completions(std::string_view text, std::string_view word, const catalog::Catalog& catalog,
                                     std::string_view before = {});

/// Whether the text may go into a history file: it holds no password.
bool is_free_of_secrets(std::string_view text, const Server& server);

}  // namespace querent::app
