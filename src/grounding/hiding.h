#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "catalog/catalog.h"

namespace querent::grounding {

/// What a list of patterns hides of one catalog.
class Hiding {
 public:
  Hiding(const std::vector<std::string>& patterns, const catalog::Catalog& catalog);

  bool active() const { return !patterns_.empty(); }

  /// A view that is built on something hidden is hidden too.
  bool hides_table(std::string_view schema, std::string_view table) const;
  bool hides_column(std::string_view schema, std::string_view table, std::string_view column) const;

  /// The catalog without what is hidden, and without the keys, indexes and words that would give it away.
  catalog::Contents visible_part(catalog::Contents contents) const;

  /// Replaces each hidden name that nothing visible shares with "[hidden]".
  std::string redact(std::string_view text) const;

  /// Whether a word of `text` fits a pattern, for text that may be about databases outside the catalog.
  bool may_name_hidden(std::string_view text) const;

  /// Whether `text` has the names of a whole pattern, be they in the catalog or not, or a name that `redact` replaces.
  bool is_about_hidden(std::string_view text) const;

 private:
  bool matches(const std::vector<std::string_view>& path) const;
  bool exposes_hidden(const catalog::Table& view, const catalog::Catalog& catalog) const;
  void strip(catalog::Table& table) const;

  /// Each is split at its dots.
  std::vector<std::vector<std::string>> patterns_;
  std::unordered_set<std::string> hidden_views_;
  std::unordered_set<std::string> secret_names_;
  std::unordered_set<std::string> visible_names_;
  /// Those secret names that are not one word, and `table.column` where the column's name alone is no secret.
  std::vector<std::string> secret_phrases_;
};

}  // namespace querent::grounding
