#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grounding/ground.h"
#include "sql/parse.h"

namespace querent::assistant {

/// Text to put in place of a part of a statement.
struct Edit {
  sql::Span span;
  std::string text;
  /// What it does, for a person.
  std::vector<std::string> changes;
  /// The tables that it brings into the FROM clause.
  std::vector<size_t> added;
  /// Some row of the others may then come several times.
  bool repeats_rows = false;
};

/// A FROM clause that names only tables of the catalog, one after another, and the ways to change it along their keys.
class FromClause {
 public:
  struct Member {
    size_t table = 0;
    /// As the statement writes them: what qualifies its columns, and the table with its alias.
    std::string qualifier;
    std::string declaration;
    /// Without quotes.
    std::string_view name;
  };

  static std::optional<FromClause> read(const sql::Source& from, std::string_view text, const sql::Tree& tree,
                                        const grounding::Ground& ground);

  const std::vector<Member>& members() const { return members_; }
  std::vector<size_t> tables() const;
  bool has_outer_join() const { return has_outer_join_; }
  /// The parts of its ON conditions that make two columns equal.
  const std::vector<const sql::Expr*>& links() const { return links_; }
  /// The members that have the column, or with `as_qualified` only those that it can stand for as written.
  std::vector<const Member*> owners(const sql::Expr& column, bool as_qualified) const;

  /// Adds the joins that lead to one more table. Outside an IN, none loses a row for a key that is NULL.
  std::optional<Edit> reaching(size_t table) const;

  /// Writes the clause anew, with keys in place of the `broken` links. Inner joins only.
  std::optional<Edit> rejoined(const std::vector<const sql::Expr*>& broken) const;

 private:
  FromClause(std::string_view text, const grounding::Ground& ground) : text_(text), ground_(&ground) {}

  bool add(const sql::Source& source, const sql::Tree& tree);
  void add_condition(const sql::Expr& condition);
  std::string text_of(sql::Span span) const { return std::string(text_.substr(span.offset, span.length)); }
  bool is_linked(const sql::Expr& link, const Member& member, const std::vector<Member>& placed) const;
  bool step_toward(size_t table, std::vector<Member>& placed, Edit& edit) const;
  bool may_be_null(const grounding::Join& key) const;

  std::string_view text_;
  const grounding::Ground* ground_;
  sql::Span span_;
  std::vector<Member> members_;
  std::vector<const sql::Expr*> links_;
  /// Those that share an ON with another, where one may be a filter.
  std::vector<const sql::Expr*> shared_links_;
  std::vector<const sql::Expr*> filters_;
  bool has_outer_join_ = false;
  /// It says nothing that writing it anew would lose, such as USING, an index hint or a kind of join.
  bool is_plain_ = true;
  /// It is inside the list of an IN, where one row of NULLs would make NOT IN match nothing.
  bool is_list_ = false;
};

}  // namespace querent::assistant
