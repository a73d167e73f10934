#include "check/habits.h"

#include <array>
#include <initializer_list>

#include "check/findings.h"
#include "sql/lexer.h"
#include "sql/words.h"

namespace querent::check {
namespace {

struct Entry {
  /// The dialects that it is for: m, p, s and d, by their initials.
  std::string_view dialects;
  std::string_view words;
  Habit habit;
  /// For a syntax error, the words of which one must come just before. Empty for any.
  std::string_view after;
};

constexpr auto kFunctions = std::to_array<Entry>({
    {"m",
     "strftime to_char format_date format_datetime format_timestamp",
     {"DATE_FORMAT", "DATE_FORMAT(date, '%Y-%m-%d')"}},
    {"m", "date_trunc datetrunc trunc_date", {"DATE_FORMAT", "DATE_FORMAT(date, '%Y-%m-01') or DATE(date)"}},
    {"m", "date_part datepart", {"EXTRACT", "EXTRACT(YEAR FROM date)"}},
    {"m", "julianday", {"TO_DAYS", "TO_DAYS(date) or DATEDIFF(later, earlier)"}},
    {"m",
     "datediff date_diff age months_between timestamp_diff",
     {"TIMESTAMPDIFF", "TIMESTAMPDIFF(unit, earlier, later)"}},
    {"m", "dateadd add_months", {"DATE_ADD", "DATE_ADD(date, INTERVAL 1 MONTH)"}},
    {"m", "to_date to_timestamp strptime parse_date", {"STR_TO_DATE", "STR_TO_DATE(text, '%Y-%m-%d')"}},
    {"m", "datetime", {"TIMESTAMP", "TIMESTAMP(value) or NOW()"}},
    {"m", "string_agg listagg", {"GROUP_CONCAT", "GROUP_CONCAT(value SEPARATOR ', ')"}},
    {"m", "array_agg json_agg jsonb_agg json_group_array", {"JSON_ARRAYAGG", "JSON_ARRAYAGG(value)"}},
    {"m", "json_build_object jsonb_build_object", {"JSON_OBJECT", "JSON_OBJECT(key, value)"}},
    {"m", "iif iff", {"IF", "IF(condition, a, b)"}},
    {"m", "len", {"CHAR_LENGTH", "CHAR_LENGTH(text)"}},
    {"m", "charindex strpos", {"LOCATE", "LOCATE(part, text)"}},
    {"m", "split_part", {"SUBSTRING_INDEX", "SUBSTRING_INDEX(SUBSTRING_INDEX(text, separator, n), separator, -1)"}},
    {"m", "random", {"RAND", "RAND()"}},
    {"m", "trunc", {"TRUNCATE", "TRUNCATE(number, digits)"}},
    {"m", "newid gen_random_uuid", {"UUID", "UUID()"}},
    {"m", "generate_series", {"", "a recursive common table expression"}},
    {"m", "median percentile_cont percentile_disc", {"", "a query over ROW_NUMBER() or PERCENT_RANK()"}},
    {"mp", "getdate today", {"NOW", "NOW()"}},
    {"mp", "total", {"SUM", "COALESCE(SUM(value), 0)"}},
    {"mps", "divide safe_divide div0", {"", "a / NULLIF(b, 0)"}},
    {"mps", "countif count_if", {"SUM", "SUM(CASE WHEN condition THEN 1 ELSE 0 END)"}},
    {"mpsd", "nvl isnull ifnull", {"COALESCE", "COALESCE(value, fallback)"}},
    {"p", "strftime date_format", {"to_char", "to_char(date, 'YYYY-MM-DD')"}},
    {"p", "year month day hour minute quarter", {"", "EXTRACT(YEAR FROM date)"}},
    {"p", "datediff julianday timestampdiff", {"", "later - earlier"}},
    {"p", "group_concat", {"string_agg", "string_agg(value, ', ')"}},
    {"p", "instr locate", {"strpos", "strpos(text, part)"}},
    {"ps", "if iif", {"", "CASE WHEN condition THEN a ELSE b END"}},
    {"psd", "rand", {"random", "random()"}},
    {"psd", "curdate now getdate", {"", "CURRENT_DATE or CURRENT_TIMESTAMP"}},
    {"sd", "date_format to_char", {"strftime", "strftime with a format such as '%Y-%m-%d'"}},
    {"s", "year month day hour minute date_trunc date_part", {"strftime", "strftime('%Y', date)"}},
    {"s", "datediff timestampdiff", {"julianday", "julianday(later) - julianday(earlier)"}},
    {"s", "concat", {"", "a || b"}},
    {"s", "string_agg", {"group_concat", "group_concat(value, ', ')"}},
});

constexpr auto kSyntax = std::to_array<Entry>({
    {"ms", "ilike", {"LIKE", "LIKE, which ignores letter case by default"}},
    {"ms", "::", {"", "CAST(value AS type)"}},
    {"s", "from", {"", "strftime('%Y', date) or its like for EXTRACT"}, "year month day hour minute second"},
    {"m", "int integer bigint smallint", {"SIGNED", "CAST(value AS SIGNED)"}, "as ,"},
    {"m", "varchar nvarchar text string", {"CHAR", "CAST(value AS CHAR)"}, "as ,"},
    {"m", "numeric number", {"DECIMAL", "CAST(value AS DECIMAL(10, 2))"}, "as ,"},
    {"m", "real float8", {"DOUBLE", "CAST(value AS DOUBLE)"}, "as"},
    {"m", "timestamp", {"DATETIME", "CAST(value AS DATETIME)"}, "as"},
    {"m", "nulls", {"", "ORDER BY value IS NULL, value"}},
    {"m", "full outer join", {"", "a LEFT JOIN and a RIGHT JOIN with UNION between them"}, "full"},
    {"m", "full", {"", "a LEFT JOIN and a RIGHT JOIN with UNION between them"}},
    {"m", "filter", {"", "SUM(CASE WHEN condition THEN value END)"}},
    {"m", "(", {"", "SUM(CASE WHEN condition THEN value END)"}, "filter"},
    {"m", "==", {"=", "="}},
    {"m", "distinct", {"", "a <=> b for IS NOT DISTINCT FROM"}, "is not"},
    {"m", "conflict", {"", "ON DUPLICATE KEY UPDATE"}},
    {"m", "autoincrement", {"AUTO_INCREMENT", "AUTO_INCREMENT"}},
    {"m", "[", {"", "`name` in backticks"}},
    {"m", "on", {"", "ROW_NUMBER() OVER (PARTITION BY ...) in a subquery"}, "distinct"},
    {"mps", "qualify", {"", "the window function in a subquery, and filter outside it"}},
    {"ms", "fetch offset", {"LIMIT", "LIMIT count OFFSET skipped"}},
    {"mpsd", "", {"", "LIMIT at the end of the query"}, "top"},
    {"pd", "` [", {"", "\"name\" in double quotes"}},
    {"psd", "separator", {"", "the separator as a second argument"}},
});

bool is_for(const Entry& entry, const sql::Dialect& dialect) {
  return entry.dialects.find(dialect.mysql      ? 'm'
                             : dialect.postgres ? 'p'
                             : dialect.sqlite   ? 's'
                                                : 'd') != std::string_view::npos;
}

}  // namespace

std::optional<Habit> function_habit(std::string_view function, const sql::Dialect& dialect) {
  for (const Entry& entry : kFunctions) {
    if (is_for(entry, dialect) && sql::among(function, entry.words)) return entry.habit;
  }
  return std::nullopt;
}

Finding explain(const sql::SyntaxError& error, std::string_view text, const sql::Dialect& dialect) {
  const std::string_view word = text.substr(error.span.offset, error.span.length);
  constexpr size_t kLongestName = 64;
  Finding finding{.kind = kind::kSyntax,
                  .name = shorten(word, kLongestName),
                  .offset = error.span.offset,
                  .length = error.span.length,
                  .message = error.message};
  sql::Lexer lexer(text, dialect);
  sql::Token previous;
  for (sql::Token token = lexer.next(); token.offset < error.span.offset; token = lexer.next()) previous = token;
  for (const Entry& entry : kSyntax) {
    // An operator of another dialect may have been taken for an alias, so that the error falls just after it.
    const bool was_alias = entry.after.empty() && previous.kind == sql::TokenKind::word &&
                           previous.is_any(entry.words) && !dialect.reserves(previous.text);
    const bool is_here =
        (entry.words.empty() || sql::among(word, entry.words)) && (entry.after.empty() || previous.is_any(entry.after));
    if (!is_for(entry, dialect) || !(is_here || was_alias)) continue;
    finding.message += fmt::format(". Write {}", entry.habit.usage);
    if (is_here && !entry.habit.name.empty()) finding.suggestions.emplace_back(entry.habit.name);
    return finding;
  }
  if (error.message.find("reserved word") != std::string::npos)
    finding.suggestions.push_back(fmt::format("{0}{1}{0}", dialect.mysql ? '`' : '"', word));
  if (dialect.mysql && previous.kind == sql::TokenKind::string &&
      error.message.find("MICROSECOND") != std::string::npos)
    finding.message += ". Write INTERVAL 1 DAY, with the unit outside the quotes";
  return finding;
}

}  // namespace querent::check
