#include "assistant/exposure.h"

#include <algorithm>

#include "base/text.h"
#include "check/check.h"
#include "check/reach.h"
#include "sql/classify.h"
#include "sql/lexer.h"
#include "sql/parse.h"

namespace querent::assistant {
namespace {

/// These read their arguments and nothing else. Others may take a query or a table's name as text.
constexpr std::string_view kPlainFunctions =
    "count sum avg min max total median mode stddev stddev_pop stddev_samp variance var_pop var_samp corr bool_and "
    "bool_or any_value arg_max arg_min percentile_cont percentile_disc quantile_cont group_concat string_agg array_agg "
    "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value grouping "
    "coalesce nullif ifnull if iif greatest least cast convert typeof abs round floor ceil ceiling trunc mod power "
    "sqrt exp ln log log10 sign length char_length lower upper trim ltrim rtrim substr substring left right replace "
    "concat concat_ws position instr strpos split_part lpad rpad printf format regexp_replace now date time datetime "
    "julianday unixepoch strftime strptime extract date_part date_trunc date_diff datediff date_add date_sub "
    "date_format to_char to_date to_timestamp age year quarter month week day hour minute current_date "
    "current_timestamp json_extract json_array_length json_each generate_series range unnest";

bool is_plain_call(const sql::Expr& call, const catalog::Catalog& catalog) {
  const auto is_called = [&](std::string_view name) { return iequals(name, call.name.text); };
  const auto overloads = [&](const catalog::Function& own) { return !own.built_in && is_called(own.name); };
  return call.schema.empty() && call.table.empty() && std::ranges::any_of(split(kPlainFunctions, ' '), is_called) &&
         std::ranges::none_of(catalog.contents().functions, overloads);
}

/// Ways to name a column or a table that the tree does not show as such: `#2`, `U&"..."` and `IN table`.
bool has_disguised_name(std::string_view text, const sql::Dialect& dialect) {
  sql::Lexer lexer(text, dialect);
  for (sql::Token before, token = lexer.next(); token.kind != sql::TokenKind::end;
       before = token, token = lexer.next()) {
    if (token.text.starts_with('#') || (before.is("IN") && !token.is("(")) || (before.is("U") && token.is("&")) ||
        lower(token.text).starts_with("u&")) {
      return true;
    }
  }
  return false;
}

/// The engine's own tables and most of its functions could describe or fetch what is hidden.
bool uses_only_plain_means(std::string_view text, const catalog::Catalog& full) {
  const sql::Dialect dialect(full.server());
  const auto tree = sql::parse(text, dialect);
  const auto is_plain = [&](const sql::Expr& expr) {
    return expr.kind != sql::ExprKind::call || is_plain_call(expr, full);
  };
  const auto is_engines_own = [](const sql::Source& source) {
    const auto name = lower(source.table.name.text);
    return std::ranges::any_of(split("pg_ sqlite_ duckdb_ pragma_ dbstat", ' '),
                               [&](auto start) { return name.starts_with(start); });
  };
  return std::ranges::all_of(tree.exprs, is_plain) && std::ranges::none_of(tree.sources, is_engines_own) &&
         !has_disguised_name(text, dialect);
}

bool is_unhidden(std::string_view text, const catalog::Catalog& full, const grounding::Hiding& hiding) {
  const auto is_open = [&](const check::Reached& reached) {
    const auto& table = *reached.table;
    return full.find(table.schema, table.name) == &table && !hiding.hides_table(table.schema, table.name) &&
           (reached.column == nullptr || !hiding.hides_column(table.schema, table.name, reached.column->name));
  };
  const auto reach = check::reach_of(text, full);
  return reach && std::ranges::all_of(*reach, is_open) && uses_only_plain_means(text, full);
}

std::string describe_slip(const check::Finding& finding) {
  if (finding.suggestions.empty()) return finding.message;
  return fmt::format("{} (perhaps {})", finding.message, join(finding.suggestions, " or "));
}

}  // namespace

Result<> require_unhidden(std::string_view query, const catalog::Catalog& full, const catalog::Catalog& visible,
                          const grounding::Hiding& hiding) {
  if (!hiding.active() || is_unhidden(query, full, hiding)) return {};
  const check::Report report = check::check_statement(query, visible);
  // What is no query at all stays a matter of policy.
  if (!report.findings.empty() && sql::classify(query, full.server()).verb == "SELECT")
    return fail(Errc::rejected, "{}", describe_slip(report.findings.front()));
  return fail(Errc::refused,
              "parts of this database are hidden, and it is not certain that the query reads none of them. A query may "
              "use the tables that were shown, their columns by name instead of *, and common functions");
}

}  // namespace querent::assistant
