#include <algorithm>

#include "base/text.h"
#include "check/binder.h"

namespace querent::check {
namespace {

using sql::ExprKind;

/// The width of a row whose columns are not known.
constexpr int kAnyWidth = 0;

bool holds_limit(const sql::Query* query) {
  return query->has_limit || std::ranges::any_of(query->operands, holds_limit);
}

}  // namespace

/// Returns how many values the expression yields side by side.
int Binder::bind_expression(const Expr& expr, Block& block) {
  switch (expr.kind) {
    case ExprKind::column: bind_column(expr, block); break;
    case ExprKind::call: bind_call(expr, block); break;
    case ExprKind::comparison:
    case ExprKind::in: bind_comparison(expr, block); break;
    case ExprKind::match: bind_match(expr, block); break;
    case ExprKind::subquery: return bind_subquery(expr, block);
    case ExprKind::string:
    case ExprKind::constant: check_literal(expr, block); break;
    case ExprKind::exists:
      in_exists_ = true;
      bind_subquery(expr, block);
      break;
    case ExprKind::star:
      if (!dialect_.postgres_like)
        report(kind::kSyntax, expr.span, text_of(expr.span), "A star can only be a whole select item");
      expand_star(expr, block);
      break;
    case ExprKind::row:
      for (const Expr* item : expr.args) bind_expression(*item, block);
      return static_cast<int>(expr.args.size());
    case ExprKind::lambda: {
      const size_t outside = lambda_parameters_.size();
      lambda_parameters_.push_back(expr.args.front()->name.text);
      for (const Expr* parameter : expr.args.front()->args) lambda_parameters_.push_back(parameter->name.text);
      // `doc -> path` looks the same, and reads the column.
      const Field* field = nullptr;
      find_field(*expr.args.front(), block, field);
      if (field != nullptr) uses_.push_back({nullptr, field, nullptr});
      bind_expression(*expr.args.back(), block);
      lambda_parameters_.resize(outside);
      break;
    }
    default:
      if (expr.name.text == "cast") check_cast(expr);
      if (iequals(expr.name.text, "collate")) check_collation(expr.table);
      if (!dialect_.mysql && (iequals(expr.name.text, "between") || expr.name.text == "case")) {
        for (const Expr* operand : expr.args) bind_expression(*operand, block);
      } else {
        bind_scalars(expr.args, block);
      }
  }
  return 1;
}

void Binder::expect_width(const Expr& expr, int width, int wanted) {
  if (width == wanted || width == kAnyWidth || wanted == kAnyWidth) return;
  // To PostgreSQL and DuckDB a row is a value like any other.
  if (dialect_.postgres_like && expr.query == nullptr) return;
  const sql::Span span = expr.query != nullptr ? expr.query->span : expr.span;
  report(kind::kInvalid, span, "",
         fmt::format("This gives {} columns where {} {} expected", width, wanted, wanted == 1 ? "is" : "are"));
}

void Binder::bind_scalar(const Expr& expr, Block& block) { expect_width(expr, bind_expression(expr, block), 1); }

void Binder::bind_scalars(const std::vector<Expr*>& exprs, Block& block) {
  for (const Expr* expr : exprs) bind_scalar(*expr, block);
}

void Binder::bind_comparison(const Expr& expr, Block& block) {
  const Expr& subject = *expr.args.front();
  const int width = bind_expression(subject, block);
  if (dialect_.postgres_like && subject.kind == ExprKind::subquery && expr.args.back()->kind != ExprKind::row)
    expect_width(subject, width, 1);
  for (const Expr* value : std::span(expr.args).subspan(1)) {
    expect_width(*value, bind_expression(*value, block), width);
    check_compared(expr, subject, *value);
    if (expr.kind == ExprKind::comparison) check_compared(expr, *value, subject);
    if (expr.name.text == "=")
      warn_of_unrelated_keys(expr.span, meanings_[subject.id].field, meanings_[value->id].field);
  }
  if (expr.query == nullptr) return;
  expect_width(expr, bind_subquery(expr, block, meanings_[subject.id].field), width);
  if (dialect_.mysql && holds_limit(expr.query)) {
    report(kind::kInvalid, expr.query->span, "LIMIT",
           "A subquery of IN, ANY or ALL cannot have a LIMIT; join it as a derived table, or wrap it in (SELECT * FROM "
           "(...) AS t)");
  }
}

int Binder::bind_subquery(const Expr& expr, Block& block, const Field* compared) {
  const Block& result = bind_query(*expr.query, &block);
  if (expr.kind == ExprKind::in) warn_of_outer_column(result);
  if (result.outputs.size() == 1) warn_of_unrelated_keys(expr.span, compared, result.outputs.front().field);
  return result.open ? kAnyWidth : static_cast<int>(result.outputs.size());
}

void Binder::bind_match(const Expr& expr, Block& block) {
  const Clause clause = block.clause;
  if (clause == Clause::having) block.clause = Clause::other;
  bind_scalars(expr.args, block);
  block.clause = clause;
  bind_scalars(expr.extras, block);
  std::vector<std::string_view> columns;
  const catalog::Table* table = nullptr;
  for (const Expr* column : expr.args) {
    const Field* field = meanings_[column->id].field;
    if (field == nullptr || field->relation->table == nullptr ||
        field->relation->table->kind == catalog::TableKind::view)
      return;
    table = field->relation->table;
    columns.push_back(field->name);
  }
  const auto serves = [&](const catalog::Index& index) {
    const auto is_indexed = [&](std::string_view column) { return std::ranges::count(index.columns, column) > 0; };
    return index.method == "fulltext" && index.columns.size() == columns.size() &&
           std::ranges::all_of(columns, is_indexed);
  };
  if (std::ranges::none_of(table->indexes, serves)) {
    report(kind::kInvalid, expr.span, "MATCH",
           fmt::format("Table '{}' has no FULLTEXT index on exactly these columns", table->name));
  }
}

}  // namespace querent::check
