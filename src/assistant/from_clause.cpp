#include "assistant/from_clause.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/lexer.h"

namespace querent::assistant {
namespace {

using sql::ExprKind;
using Member = FromClause::Member;

std::vector<size_t> tables_of(const std::vector<Member>& members) {
  std::vector<size_t> tables(members.size());
  std::ranges::transform(members, tables.begin(), &Member::table);
  return tables;
}

bool is_among(const Member& member, const std::vector<Member>& members) {
  return std::ranges::count(members, member.qualifier, &Member::qualifier) > 0;
}

bool is_unique(const catalog::Table& table, const std::vector<std::string>& columns) {
  const bool has_key = std::ranges::any_of(table.columns, &catalog::Column::primary_key);
  return has_key && std::ranges::all_of(table.columns, [&](const catalog::Column& column) {
           return !column.primary_key || std::ranges::count(columns, column.name) > 0;
         });
}

bool only_joins(std::string_view words, const Server& server) {
  const sql::Dialect dialect(server);
  sql::Lexer lexer(words, dialect);
  sql::Token token = lexer.next();
  while (token.is_any("inner join on as")) token = lexer.next();
  return token.kind == sql::TokenKind::end;
}

}  // namespace

std::optional<FromClause> FromClause::read(const sql::Source& from, std::string_view text, const sql::Tree& tree,
                                           const grounding::Ground& ground) {
  FromClause clause(text, ground);
  clause.is_list_ = std::ranges::any_of(tree.exprs, [&](const sql::Expr& expr) {
    return expr.kind == ExprKind::in && expr.query != nullptr && expr.query->span.offset <= from.span.offset &&
           from.span.offset < expr.query->span.end();
  });
  return clause.add(from, tree) ? std::optional(std::move(clause)) : std::nullopt;
}

bool FromClause::add(const sql::Source& source, const sql::Tree& tree) {
  const auto& catalog = ground_->catalog();
  const auto extend_over = [&](sql::Span span) {
    if (members_.empty() && span_.length == 0) span_.offset = span.offset;
    is_plain_ &= only_joins(text_.substr(span_.end(), span.offset - span_.end()), catalog.server());
    span_.length = span.end() - span_.offset;
  };
  if (source.kind == sql::SourceKind::join) {
    if (!source.using_columns.empty() || source.right->kind == sql::SourceKind::join) return false;
    if (!add(*source.left, tree) || !add(*source.right, tree)) return false;
    has_outer_join_ |= source.join >= sql::JoinKind::left;
    if (source.on == nullptr) return true;
    extend_over(source.on->span);
    const auto earlier = std::ssize(links_);
    add_condition(*source.on);
    if (std::ssize(links_) > earlier + 1)
      shared_links_.insert(shared_links_.end(), links_.begin() + earlier, links_.end());
    return true;
  }
  const auto* table = catalog.find(source.table.schema.text, source.table.name.text);
  const bool is_common_table = std::ranges::any_of(tree.queries, [&](const sql::Query& query) {
    return std::ranges::any_of(query.with.tables,
                               [&](const auto& common) { return iequals(common.name.text, source.table.name.text); });
  });
  if (source.kind != sql::SourceKind::table || table == nullptr || is_common_table) return false;
  const size_t start = source.span.offset;
  const sql::Name& name = source.alias.empty() ? source.table.name : source.alias;
  extend_over(source.span);
  if (!source.alias.empty()) extend_over(source.alias.span);
  members_.push_back({static_cast<size_t>(table - catalog.tables().data()), text_of(name.span),
                      text_of({start, span_.end() - start}), name.text});
  return true;
}

void FromClause::add_condition(const sql::Expr& condition) {
  if (condition.kind == ExprKind::conjunction) {
    for (const auto* part : condition.args) add_condition(*part);
    return;
  }
  const bool is_link = condition.kind == ExprKind::comparison && condition.name.text == "=" &&
                       std::ranges::count(condition.args, ExprKind::column, &sql::Expr::kind) == 2;
  (is_link ? links_ : filters_).push_back(&condition);
}

std::vector<size_t> FromClause::tables() const { return tables_of(members_); }

std::vector<const Member*> FromClause::owners(const sql::Expr& column, bool as_qualified) const {
  std::vector<const Member*> found;
  for (const auto& member : members_) {
    if (as_qualified && !column.table.empty() && !iequals(member.name, column.table.text)) continue;
    if (ground_->has_column(member.table, column.name.text)) found.push_back(&member);
  }
  return found;
}

bool FromClause::may_be_null(const grounding::Join& key) const {
  return std::ranges::any_of(ground_->catalog().tables()[key.from].columns, [&](const catalog::Column& column) {
    return column.nullable && !column.primary_key && std::ranges::count(key.from_columns, column.name) > 0;
  });
}

/// Joins the first table on the way from `placed` to `table`.
bool FromClause::step_toward(size_t table, std::vector<Member>& placed, Edit& edit) const {
  const auto tables = tables_of(placed);
  const auto steps = ground_->graph().only_path(tables, table);
  // Two tables that refer to the same third one have little to do with each other.
  const auto share_parent = [](const auto* step, const auto* next) { return step->to == next->to; };
  if (steps.empty() || std::ranges::count(tables, table) > 0 ||
      std::ranges::adjacent_find(steps, share_parent) != steps.end())
    return false;
  const grounding::Join& step = *steps.front();
  const bool to_parent = std::ranges::count(tables, step.from) > 0;
  const size_t near = to_parent ? step.from : step.to;
  const size_t far = step.other(near);
  const auto named = std::ranges::find(members_, far, &Member::table);
  const Member added = named != members_.end() ? *named : Member{far, ground_->name_of(far), ground_->name_of(far)};
  const auto& known = std::ranges::find(placed, near, &Member::table)->qualifier;
  const auto condition = to_parent ? ground_->condition_of(step, known, added.qualifier)
                                   : ground_->condition_of(step, added.qualifier, known);
  const bool extends = edit.span.length == 0;
  const bool keeps_rows = has_outer_join_ || edit.text.find("\nLEFT JOIN ") != std::string::npos ||
                          (extends && !is_list_ && to_parent && may_be_null(step));
  const bool repeats_rows = extends && !to_parent && !is_unique(ground_->catalog().tables()[far], step.from_columns);
  edit.text += fmt::format("\n{}JOIN {} ON {}", keeps_rows ? "LEFT " : "", added.declaration, condition);
  edit.changes.push_back(fmt::format("joined on {}{}{}", condition, step.inferred ? ", a guess from the names" : "",
                                     repeats_rows ? ", which can repeat rows" : ""));
  edit.repeats_rows |= repeats_rows;
  if (named == members_.end()) edit.added.push_back(far);
  placed.push_back(added);
  return true;
}

std::optional<Edit> FromClause::reaching(size_t table) const {
  Edit edit{.span = {span_.end(), 0}};
  auto placed = members_;
  while (placed.back().table != table) {
    if (!step_toward(table, placed, edit)) return std::nullopt;
  }
  return edit;
}

/// Whether the link needs `member`, and besides it only those that are placed.
bool FromClause::is_linked(const sql::Expr& link, const Member& member, const std::vector<Member>& placed) const {
  const auto left = owners(*link.args[0], true);
  const auto right = owners(*link.args[1], true);
  if (left.size() != 1 || right.size() != 1) return false;
  return (left[0] == &member && is_among(*right[0], placed)) || (right[0] == &member && is_among(*left[0], placed));
}

std::optional<Edit> FromClause::rejoined(const std::vector<const sql::Expr*>& broken) const {
  const auto may_be_filter = [&](const sql::Expr* link) {
    return std::ranges::count(shared_links_, link) > 0 || link->args[0]->table.empty() || link->args[1]->table.empty();
  };
  if (!is_plain_ || std::ranges::any_of(broken, may_be_filter)) return std::nullopt;
  auto unused = links_;
  std::erase_if(unused, [&](const auto* link) { return std::ranges::count(broken, link) > 0; });
  Edit edit{.span = span_, .text = members_.front().declaration};
  std::vector<Member> placed{members_.front()};
  const auto place_by_link = [&](const Member& member) {
    const auto link = std::ranges::find_if(unused, [&](const auto* own) { return is_linked(*own, member, placed); });
    if (is_among(member, placed) || link == unused.end()) return false;
    edit.text += fmt::format("\nJOIN {} ON {}", member.declaration, text_of((*link)->span));
    unused.erase(link);
    placed.push_back(member);
    return true;
  };
  for (const auto& member : members_) {
    while (!is_among(member, placed)) {
      if (!std::ranges::any_of(members_, place_by_link) && !step_toward(member.table, placed, edit))
        return std::nullopt;
    }
  }
  // With no key in its place, leaving a condition out would only widen the result.
  if (edit.changes.size() < broken.size()) return std::nullopt;
  // Among inner joins a condition means the same in any ON, and the last one sees every table.
  unused.insert(unused.end(), filters_.begin(), filters_.end());
  for (const auto* condition : unused) edit.text += fmt::format(" AND ({})", text_of(condition->span));
  for (const auto* link : broken) edit.changes.insert(edit.changes.begin(), "left out " + text_of(link->span));
  return edit;
}

}  // namespace querent::assistant
