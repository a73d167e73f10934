#include "check/binder.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/quote.h"
#include "sql/words.h"

namespace querent::check {
namespace {

bool same_in_any_case(std::string_view a, std::string_view b) {
  if (iequals(a, b)) return true;
  return a.size() == b.size() && std::ranges::any_of(a, [](char c) { return (c & 0x80) != 0; }) &&
         fold_case(a) == fold_case(b);
}

bool same_operation(std::string_view a, std::string_view b) {
  constexpr std::array<std::string_view, 12> kSynonyms{"substr substring mid",
                                                       "!= <>",
                                                       "lower lcase",
                                                       "upper ucase",
                                                       "ceil ceiling",
                                                       "pow power",
                                                       "day dayofmonth",
                                                       "% mod",
                                                       "and &&",
                                                       "char_length character_length",
                                                       "adddate date_add +",
                                                       "subdate date_sub -"};
  return iequals(a, b) || std::ranges::any_of(kSynonyms, [&](std::string_view names) {
           return sql::among(a, names) && sql::among(b, names);
         });
}

bool is_applied(const sql::Expr& expr) {
  return expr.kind == sql::ExprKind::call || expr.kind == sql::ExprKind::operation;
}

bool is_call(const sql::Expr& expr, std::string_view name, size_t arguments) {
  return expr.kind == sql::ExprKind::call && expr.args.size() == arguments && iequals(expr.name.text, name);
}

/// Where `spelt` is the call that means `brief` (an arrow, or a cast to DATE), its operand. Otherwise null.
const sql::Expr* operand_of_long_form(const sql::Expr& brief, const sql::Expr& spelt) {
  if (brief.kind != sql::ExprKind::operation || spelt.kind != sql::ExprKind::call) return nullptr;
  const std::string_view sign = brief.name.text;
  if (sign == "cast" && iequals(brief.table.text, "date") && is_call(spelt, "date", 1)) return spelt.args.front();
  const bool unquotes = sign == "->>" && is_call(spelt, "json_unquote", 1);
  const sql::Expr& extract = unquotes ? *spelt.args.front() : spelt;
  const bool is_same = (unquotes || sign == "->") && is_call(extract, "json_extract", 2) &&
                       extract.args.back()->name.text == brief.table.text;
  return is_same ? extract.args.front() : nullptr;
}

}  // namespace

bool Rowset::open() const { return std::ranges::any_of(relations, &Relation::open); }

void Rowset::add(const Rowset& other) {
  relations.insert(relations.end(), other.relations.begin(), other.relations.end());
  fields.insert(fields.end(), other.fields.begin(), other.fields.end());
}

Binder::Binder(std::string_view text, const sql::Tree& tree, const sql::Dialect& dialect, Schema& schema,
               Report& report)
    : text_(text), dialect_(dialect), schema_(schema), report_(report), meanings_(tree.exprs.size()) {}

void Binder::bind(const sql::Statement& statement) {
  try {
    bind_statement(statement, nullptr);
  } catch (const PastLimit& limit) {
    unchecked(limit.reason);
  }
}

void Binder::report(std::string_view kind, sql::Span span, std::string_view name, std::string message,
                    std::vector<std::string> suggestions) {
  add(report_.findings, kind, span, name, std::move(message), std::move(suggestions));
}

void Binder::invalid(sql::Span span, std::string message) {
  report(kind::kInvalid, span, text_of(span), std::move(message));
}

void Binder::warn(std::string_view kind, sql::Span span, std::string message, std::vector<std::string> suggestions) {
  add(report_.warnings, kind, span, text_of(span), std::move(message), std::move(suggestions));
}

void Binder::unchecked(std::string reason) {
  if (report_.checked) report_.unchecked_reason = std::move(reason);
  report_.checked = false;
}

void Binder::count_columns(size_t more) {
  work_ += more;
  if (work_ > kMaxColumns) throw PastLimit{fmt::format("Its tables offer more than {} columns in all", kMaxColumns)};
}

void Binder::limit_list(size_t items) {
  if (items > kMaxListItems) throw PastLimit{fmt::format("One of its lists has more than {} items", kMaxListItems)};
}

std::string Binder::quoted(std::string_view name) const {
  return sql::quote_name_if_needed(name, schema_.catalog().server());
}

bool Binder::same_column(std::string_view a, std::string_view b) const {
  return dialect_.postgres ? a == b : same_in_any_case(a, b);
}

bool Binder::same_table(std::string_view a, std::string_view b) const {
  const bool exact = dialect_.postgres || (dialect_.mysql && schema_.catalog().server().lower_case_table_names == 0);
  return exact ? a == b : same_in_any_case(a, b);
}

bool Binder::same_expression(const Expr& a, const Expr& b, bool through_aliases) const {
  if (&a == &b) return true;
  const Meaning& left = meanings_[a.id];
  const Meaning& right = meanings_[b.id];
  if (left.field != nullptr || right.field != nullptr) return left.field == right.field;
  if (through_aliases && (left.item != nullptr || right.item != nullptr)) {
    return same_expression(left.item != nullptr ? *left.item : a, right.item != nullptr ? *right.item : b, false);
  }
  if (a.query != nullptr || b.query != nullptr || a.window != nullptr || b.window != nullptr)
    return !dialect_.mysql && iequals(text_of(a.span), text_of(b.span));
  const auto same = [&](const Expr* x, const Expr* y) { return same_expression(*x, *y, through_aliases); };
  if (a.kind == sql::ExprKind::number || b.kind == sql::ExprKind::number)
    return a.kind == b.kind && a.name.text == b.name.text;
  if (const Expr* operand = operand_of_long_form(a, b)) return same(a.args.front(), operand);
  if (const Expr* operand = operand_of_long_form(b, a)) return same(b.args.front(), operand);
  // MySQL compares strings by their collation, which as a rule ignores case.
  return (a.kind == b.kind || (is_applied(a) && is_applied(b))) && a.distinct == b.distinct &&
         same_operation(a.name.text, b.name.text) && iequals(a.table.text, b.table.text) &&
         (a.kind != sql::ExprKind::string || dialect_.mysql || a.name.text == b.name.text) &&
         std::ranges::equal(a.args, b.args, same) && std::ranges::equal(a.extras, b.extras, same);
}

bool Binder::same_output(const Output& a, const Output& b) const {
  return a.field != nullptr || b.field != nullptr ? a.field == b.field : same_expression(*a.expr, *b.expr);
}

Block& Binder::open_block(Block* outer) {
  Block& block = blocks_.emplace_back();
  block.outer = outer;
  block.depth = outer == nullptr ? 0 : outer->depth + 1;
  block.first_use = uses_.size();
  return block;
}

std::vector<const Field*> Binder::fields_used(const Block& block, size_t first_use) const {
  std::vector<const Field*> fields;
  for (const Use& use : std::span(uses_).subspan(first_use)) {
    if (use.block == &block) fields.push_back(use.field);
  }
  return fields;
}

}  // namespace querent::check
