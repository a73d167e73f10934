#include "assistant/mend.h"

#include <algorithm>

#include "assistant/from_clause.h"
#include "base/text.h"
#include "check/findings.h"
#include "sql/words.h"

namespace querent::assistant {
namespace {

namespace kind = check::kind;

/// Each edit is followed by a check of the whole statement.
constexpr int kMaxEdits = 24;
constexpr std::string_view kCountingAggregates = "count sum total avg group_concat string_agg array_agg json_arrayagg";
/// Each edit looks at every expression in every SELECT.
constexpr size_t kLongestStatement = 16 << 10;
/// In joins.
constexpr size_t kFarthestMove = 2;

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

/// The table that the qualifier names, if it has the column, or else the only nearest one that has.
std::optional<size_t> table_for(const sql::Expr& column, const FromClause& from, const grounding::Ground& ground) {
  const auto& catalog = ground.catalog();
  std::optional<size_t> meant;
  if (const auto* named = catalog.find(column.schema.text, column.table.text))
    meant = static_cast<size_t>(named - catalog.tables().data());
  for (const auto& member : from.members()) {
    if (iequals(member.name, column.table.text)) meant = member.table;
  }
  if (meant && ground.has_column(*meant, column.name.text)) return meant;
  const auto nearest = ground.nearest_with_column(column.name.text, from.tables());
  if (nearest.size() != 1) return std::nullopt;
  if (!meant) return nearest.front();
  // Far from the table that was named, a column of the same name is another thing.
  const auto steps = ground.graph().path({*meant}, nearest.front());
  return steps.empty() || steps.size() > kFarthestMove ? std::nullopt : std::optional(nearest.front());
}

/// Whether the keys make a column the same in both tables, so that it does not matter which one is named.
bool is_joined_on(const sql::Expr& column, const FromClause& from) {
  return from.owners(column, false).size() == 2 && !from.has_outer_join() &&
         std::ranges::any_of(from.links(), [&](const sql::Expr* link) {
           return std::ranges::all_of(link->args,
                                      [&](const auto* side) { return iequals(side->name.text, column.name.text); });
         });
}

bool reads_member(const sql::Expr& expr, const FromClause& from) {
  if (expr.kind == sql::ExprKind::column) return !from.owners(expr, true).empty();
  return std::ranges::any_of(expr.args, [&](const sql::Expr* argument) { return reads_member(*argument, from); });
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
    if (!broken.empty()) return guarded(from->rejoined(broken), *select, *from);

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
    return owner != from->members().end() ? qualified(*column, *owner, text_)
                                          : guarded(from->reaching(*table), *select, *from);
  }

  bool is_faulty(const sql::Expr& expr) const {
    return std::ranges::any_of(faults_, [&](const auto* fault) { return holds(expr.span, fault->offset); });
  }

  /// Whether a table that joins the FROM clause would take over a name that now means something else.
  bool is_captured(const sql::Expr& expr, const Edit& edit) const {
    return expr.kind == sql::ExprKind::column && !is_faulty(expr) && std::ranges::any_of(edit.added, [&](size_t table) {
             return expr.table.empty() ? ground_.has_column(table, expr.name.text)
                                       : iequals(ground_.catalog().tables()[table].name, expr.table.text);
           });
  }

  /// Whether the expression would come out wrong if rows of the tables that are there now were repeated.
  static bool counts_rows(const sql::Expr& expr, const sql::Select& select, const FromClause& from) {
    if (expr.kind == sql::ExprKind::star) return true;
    if (expr.kind != sql::ExprKind::call || expr.distinct || !sql::among(expr.name.text, kCountingAggregates))
      return false;
    return expr.starred ? select.group_by.empty() : reads_member(expr, from);
  }

  /// The edit, unless it changes what the rest of the SELECT means. A bare name of the present tables that the new
  /// ones also have is first tied to its table.
  std::optional<Edit> guarded(std::optional<Edit> edit, const sql::Select& select, const FromClause& from) const {
    if (!edit) return edit;
    for (const auto& expr : tree_.exprs) {
      const bool is_own = select_at(expr.span.offset, tree_) == &select;
      if (is_own && edit->repeats_rows && counts_rows(expr, select, from)) return std::nullopt;
      if (!(is_own || holds(select.span, expr.span.offset)) || !is_captured(expr, *edit)) continue;
      const auto owners = from.owners(expr, true);
      return is_own && expr.table.empty() && owners.size() == 1 ? std::optional(qualified(expr, *owners.front(), text_))
                                                                : std::nullopt;
    }
    return edit;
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

check::Finding warning_of(const std::vector<std::string>& changes) {
  return {.kind = kMended, .message = "The model's draft did not fit the schema, so Querent " + join(changes, "; ")};
}

std::optional<Mended> mend(std::string_view statement, const grounding::Ground& ground) {
  if (statement.size() > kLongestStatement) return std::nullopt;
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
