#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.h"
#include "check/binder.h"
#include "sql/builtins.h"
#include "sql/lexer.h"
#include "sql/quote.h"
#include "sql/words.h"

namespace querent::check {
namespace {

using sql::ExprKind;

std::vector<std::string> enum_values(const catalog::Column& column, const sql::Dialect& dialect) {
  std::vector<std::string> values = column.labels;
  if (!iequals(std::string_view(column.type).substr(0, 5), "enum(")) return values;
  sql::Lexer lexer(column.type, dialect);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.kind == sql::TokenKind::string) values.push_back(unquote(token, dialect));
  }
  return values;
}

/// Whether MySQL is sure not to read the text as a date. It takes many spellings, so odd ones pass.
bool is_no_date(std::string_view text, bool zeros_allowed) {
  text = trim(text);
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size() && parts.size() < 3;) {
    const size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
    if (end == start) break;
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  if (parts.size() == 1 && parts[0].size() > 4) {
    const std::string_view digits = parts[0];
    const size_t year = digits.size() == 8 || digits.size() >= 14 ? 4 : 2;
    parts = {digits.substr(0, year), digits.substr(year, 2), digits.substr(year + 2, 2)};
  }
  if (parts.size() < 3) return true;
  const auto number = [&](size_t i) { return parse_number<uint16_t>(parts[i]).value_or(UINT16_MAX); };
  if (number(0) > 9999 || number(1) > 12 || number(2) > 31) return true;
  if (number(1) == 0 || number(2) == 0) return !zeros_allowed;
  return !std::chrono::year_month_day(std::chrono::year(number(0)), std::chrono::month(number(1)),
                                      std::chrono::day(number(2)))
              .ok();
}

std::string_view base_type(const catalog::Column& column) {
  return std::string_view(column.type).substr(0, column.type.find_first_of("( "));
}

}  // namespace

bool Binder::is_date(const Expr& expr) const {
  constexpr std::string_view kTypes = "date datetime timestamp";
  if (const Field* field = meanings_[expr.id].field) {
    while (field->origin != nullptr) field = field->origin;
    return field->column != nullptr && sql::among(base_type(*field->column), kTypes);
  }
  if (expr.kind == ExprKind::operation) return expr.name.text == "cast" && sql::among(expr.table.text, kTypes);
  if (expr.kind != ExprKind::call) return false;
  if (sql::among(expr.name.text, "min max")) return expr.args.size() == 1 && is_date(*expr.args.front());
  return sql::among(expr.name.text, "date timestamp last_day curdate now");
}

void Binder::check_compared(const Expr& comparison, const Expr& subject, const Expr& value) {
  const std::string_view sign = comparison.name.text;
  if (value.kind == ExprKind::null && sql::among(sign, "= <> != ==")) {
    warn("null-comparison",
         {comparison.name.span.offset,
          std::max(value.span.end(), comparison.name.span.end()) - comparison.name.span.offset},
         fmt::format("'{} NULL' is never true", sign), {sign.front() == '=' ? "IS NULL" : "IS NOT NULL"});
  }
  if (value.kind == ExprKind::null && sign == "not in")
    warn("null-comparison", value.span, "NOT IN is never true when its list holds NULL");
  const Field* field = meanings_[subject.id].field;
  if (value.kind != ExprKind::string) return;
  if (field != nullptr && field->column != nullptr &&
      (comparison.kind == ExprKind::in || sql::among(sign, "= <> != <=>")))
    check_enum(*field->column, value);
  const std::string& mode = schema_.catalog().server().sql_mode;
  if (dialect_.mysql_since(80016) && comparison.args.size() == 2 && is_date(subject) &&
      mode.find("ALLOW_INVALID_DATES") == std::string::npos &&
      is_no_date(value.name.text, mode.find("NO_ZERO_") == std::string::npos)) {
    report(kind::kInvalid, value.span, value.name.text,
           fmt::format("'{}' is not a date, so it cannot be compared with {}", value.name.text, text_of(subject.span)));
  }
}

void Binder::check_stored(const catalog::Column* column, const Expr& value) {
  if (column == nullptr) return;
  if (value.kind == ExprKind::string) check_enum(*column, value);
  if (column->generated && value.kind != ExprKind::default_value && !dialect_.mariadb)
    invalid(value.span, fmt::format("'{}' is a generated column, and takes no value", column->name));
}

void Binder::check_enum(const catalog::Column& column, const Expr& value) {
  const std::vector<std::string> values = enum_values(column, dialect_);
  const auto is_value = [&](const std::string& known) { return same_column(known, value.name.text); };
  if (values.empty() || std::ranges::any_of(values, is_value) || report_.warnings.size() >= kMaxFindings) return;
  std::vector<std::string> suggestions = nearest(value.name.text, {values.begin(), values.end()});
  for (std::string& suggestion : suggestions) suggestion = sql::quote_text(suggestion, schema_.catalog().server());
  constexpr size_t kShownBytes = 200;
  std::string message = fmt::format("'{}' is not a value of '{}', which has {}", value.name.text, column.name,
                                    shorten(join(values, ", "), kShownBytes));
  add(dialect_.postgres ? report_.findings : report_.warnings, dialect_.postgres ? kind::kInvalid : "enum-value",
      value.span, value.name.text, std::move(message), std::move(suggestions));
}

/// Every collation of MySQL's starts with the name of its character set.
void Binder::check_collation(const sql::Name& collation) {
  const std::string_view start = collation.text.substr(0, collation.text.find('_'));
  const bool is_possible = sql::among(start, "binary default uca1400") ||
                           (sql::is_character_set(start) && start.size() < collation.text.size());
  const bool is_mysqls_own = collation.text.find("_0900_") != std::string_view::npos;
  if (dialect_.mysql && (!is_possible || (is_mysqls_own && dialect_.mariadb && !dialect_.mariadb_since(110405))))
    report(kind::kInvalid, collation.span, collation.text, fmt::format("Unknown collation '{}'", collation.text),
           {"utf8mb4_general_ci", "utf8mb4_bin"});
}

void Binder::check_default(const sql::ColumnDefinition& column) {
  const Expr* value = column.default_value;
  if (value == nullptr || !dialect_.mysql_since(0) || value->kind != ExprKind::string || value->name.text.empty() ||
      text_of(value->span).starts_with('('))
    return;
  if (column.type.ends_with("text") || column.type.ends_with("blob") || column.type == "json")
    report(kind::kInvalid, value->span, column.name.text,
           fmt::format("A {} column takes a default only in parentheses", upper(column.type)),
           {fmt::format("({})", text_of(value->span))});
}

void Binder::check_cast(const Expr& cast) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kForeignTypes{
      {{"signed unsigned tinyint mediumint", "integer"},
       {"datetime", "timestamp"},
       {"double", "double precision"},
       {"number", "numeric"},
       {"string nvarchar varchar2 longtext", "text"}}};
  const std::string_view type = cast.table.text;
  for (const auto& [foreign, own] : kForeignTypes) {
    if (dialect_.postgres && sql::among(type, foreign))
      report(kind::kInvalid, cast.table.span, type, fmt::format("PostgreSQL has no type '{}'", type),
             {std::string(own)});
  }
}

void Binder::check_literal(const Expr& literal, const Block& block) {
  if (dialect_.mysql && sql::among(literal.table.text, "date timestamp") && !literal.table.empty() &&
      is_no_date(literal.name.text, dialect_.mariadb)) {
    invalid(literal.span, fmt::format("'{}' is not a date", literal.name.text));
  }
  if (literal.name.quote != '"') return;
  for (const Field* field : block.rows.fields) {
    if (!same_column(field->name, literal.name.text)) continue;
    warn("quoted-string", literal.span,
         fmt::format("\"{}\" is a string, not the column of that name", literal.name.text),
         {sql::quote_name(field->name, schema_.catalog().server())});
  }
}

}  // namespace querent::check
