#include "assistant/mend.h"

#include <algorithm>
#include <ranges>

#include "assistant/from_clause.h"
#include "base/text.h"
#include "check/findings.h"

namespace querent::assistant {
namespace {

namespace kind = check::kind;

/// Each edit is followed by a check of the whole statement.
constexpr int kMaxEdits = 24;

bool holds(sql::Span outer, size_t offset) { return offset >= outer.offset && offset < outer.end(); }

/// The innermost SELECT around a place, with its ORDER BY.
const sql::Select* select_at(size_t offset, const sql::Tree& tree) {
  const sql::Select* found = nullptr;
  for (const auto& query : tree.queries) {
    if (query.select == nullptr || !(holds(query.select->span, offset) || holds(query.order_span, offset))) continue;
    if (found == nullptr || query.select->span.offset > found->span.offset) found = query.select;
  }
  return found;
}

Edit qualified(const sql::Expr& column, const FromClause::Member& owner, std::string_view text) {
  const size_t start = (!column.schema.empty()  ? column.schema
                        : !column.table.empty() ? column.table
                                                : column.name)
                           .span.offset;
  const sql::Span span{start, column.name.span.end() - start};
  auto wanted = fmt::format("{}.{}", owner.qualifier, text.substr(column.name.span.offset, column.name.span.length));
  return {span, wanted, {fmt::format("wrote {} for {}", wanted, text.substr(span.offset, span.length))}};
}

/// The table that the column's qualifier names, if it has the column, or else the only nearest one that has.
std::optional<size_t> table_for(const sql::Expr& column, const FromClause& from, const grounding::Ground& ground) {
  const auto& catalog = ground.catalog();
  if (const auto* named = catalog.find(column.schema.text, column.table.text)) {
    const auto table = static_cast<size_t>(named - catalog.tables().data());
    if (ground.has_column(table, column.name.text)) return table;
  }
  const auto nearest = ground.nearest_with_column(column.name.text, from.tables());
  return nearest.size() == 1 ? std::optional(nearest.front()) : std::nullopt;
}

/// Whether the keys make a column the same in both tables, so that it does not matter which one is named.
bool is_joined_on(const sql::Expr& column, const FromClause& from) {
  return from.owners(column, false).size() == 2 && !from.has_outer_join() &&
         std::ranges::any_of(from.links(), [&](const sql::Expr* link) {
           return std::ranges::all_of(link->args,
                                      [&](const auto* side) { return iequals(side->name.text, column.name.text); });
         });
}

class Mending {
 public:
  Mending(std::string_view text, const check::Report& report, const grounding::Ground& ground)
      : text_(text),
        tree_(sql::parse(text, sql::Dialect(ground.catalog().server()))),
        faults_(faults_of(report)),
        ground_(ground) {}

  std::optional<Edit> next_edit() const {
    for (const auto* fault : tree_.statement != nullptr ? faults_ : decltype(faults_)()) {
      if (auto edit = edit_for(*fault)) return edit;
    }
    return std::nullopt;
  }

 private:
  std::optional<Edit> edit_for(const check::Finding& fault) const {
    const auto* select = select_at(fault.offset, tree_);
    if (select == nullptr || select->from == nullptr) return std::nullopt;
    const auto from = FromClause::read(*select->from, text_, tree_, ground_);
    if (!from) return std::nullopt;
    auto broken = from->links();
    std::erase_if(broken, [&](const sql::Expr* link) {
      return std::ranges::none_of(faults_, [&](const auto* other) { return holds(link->span, other->offset); });
    });
    if (!broken.empty()) return from->without(broken);

    const auto column = std::ranges::find_if(tree_.exprs, [&](const sql::Expr& expr) {
      return expr.kind == sql::ExprKind::column && holds(expr.span, fault.offset);
    });
    if (column == tree_.exprs.end()) return std::nullopt;
    const auto owners = from->owners(*column, false);
    if (fault.kind == kind::kAmbiguousColumn && is_joined_on(*column, *from))
      return qualified(*column, *owners.front(), text_);
    if (fault.kind != kind::kUnknownColumn && fault.kind != kind::kOuterColumn) return std::nullopt;
    if (!from->owners(*column, true).empty()) return std::nullopt;
    const auto table = table_for(*column, *from, ground_);
    const auto tables = from->tables();
    if (!table || std::ranges::count(tables, *table) > 1) return std::nullopt;
    const auto owner = std::ranges::find(from->members(), *table, &FromClause::Member::table);
    return owner != from->members().end() ? qualified(*column, *owner, text_) : reach(*table, *select, *from);
  }

  /// A bare name that the new tables also have is first tied to the table that it means now.
  std::optional<Edit> reach(size_t table, const sql::Select& select, const FromClause& from) const {
    size_t added = table;
    const auto steps = ground_.graph().path(from.tables(), table);
    for (const auto* step : std::views::reverse(steps)) {
      for (const auto& expr : tree_.exprs) {
        if (expr.kind != sql::ExprKind::column || !expr.table.empty() || select_at(expr.span.offset, tree_) != &select)
          continue;
        const auto owners = from.owners(expr, false);
        if (owners.size() != 1 || !ground_.has_column(added, expr.name.text)) continue;
        auto edit = qualified(expr, *owners.front(), text_);
        edit.changes.clear();
        return edit;
      }
      added = step->other(added);
    }
    return from.reaching(table);
  }

  std::string_view text_;
  sql::Tree tree_;
  std::vector<const check::Finding*> faults_;
  const grounding::Ground& ground_;
};

}  // namespace

std::vector<const check::Finding*> faults_of(const check::Report& report) {
  std::vector<const check::Finding*> faults;
  faults.reserve(report.findings.size());
  for (const auto& finding : report.findings) faults.push_back(&finding);
  for (const auto& warning : report.warnings) {
    if (warning.kind == kind::kUnrelatedKeys || warning.kind == kind::kOuterColumn) faults.push_back(&warning);
  }
  return faults;
}

std::optional<Mended> mend(std::string_view statement, const grounding::Ground& ground) {
  Mended mended{std::string(statement)};
  for (int edits = 0; edits <= kMaxEdits; ++edits) {
    const auto report = check::check_statement(mended.statement, ground.catalog());
    if (!report.read_only || !report.checked) break;
    if (faults_of(report).empty()) return edits > 0 ? std::optional(std::move(mended)) : std::nullopt;
    const auto edit = Mending(mended.statement, report, ground).next_edit();
    if (!edit) break;
    mended.statement.replace(edit->span.offset, edit->span.length, edit->text);
    for (const auto& change : edit->changes) {
      if (std::ranges::count(mended.changes, change) == 0) mended.changes.push_back(change);
    }
  }
  return std::nullopt;
}

}  // namespace querent::assistant
