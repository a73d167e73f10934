#include "assistant/exposure.h"

#include <algorithm>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/parse.h"

namespace querent::assistant {
namespace {

constexpr int kMaxViewDepth = 8;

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

bool same_name(std::string_view a, std::string_view b) { return fold_case(a) == fold_case(b); }

/// Whether the name is that of a WITH table in whose scope it stands. None may stand for the engine's own tables.
bool is_common_table(const sql::TableName& table, const sql::Tree& tree) {
  const auto name = lower(table.name.text);
  const auto reserved = [&](std::string_view start) { return name.starts_with(start); };
  if (!table.schema.empty() || std::ranges::any_of(split("pg_ sqlite_ duckdb_ pragma_ dbstat", ' '), reserved)) return false;
  return std::ranges::any_of(tree.queries, [&](const sql::Query& query) {
    return table.name.span.offset < query.span.end() && std::ranges::any_of(query.with.tables, [&](const auto& common) {
             if (common.body->query == nullptr || !same_name(common.name.text, name)) return false;
             const auto& body = common.body->query->span;
             return table.name.span.offset >= (query.with.recursive ? body.offset : body.end());
           });
  });
}

/// Whether a part of the statement could take in a column of `source` that is hidden.
bool may_read_hidden_column(const sql::Source& source, const catalog::Table& table, const sql::Tree& tree,
                            const grounding::Hiding& hiding) {
  const auto hidden = [&](std::string_view column) { return hiding.hides_column(table.schema, table.name, column); };
  if (std::ranges::none_of(table.columns, hidden, &catalog::Column::name)) return false;
  const auto is_source = [&](const sql::Name& name) {
    return !name.empty() && (same_name(name.text, source.alias.text) || same_name(name.text, table.name));
  };
  const auto is_column = [&](std::string_view name) {
    return std::ranges::any_of(table.columns, [&](const auto& column) { return same_name(column.name, name); });
  };
  const auto reads = [&](const sql::Expr& expr) {
    if (expr.kind != sql::ExprKind::column) return expr.kind == sql::ExprKind::star;
    // A bare table name is its whole row, `t.f` may be f(t), and a row id may be the key itself.
    const auto name = expr.name.text;
    const bool row_id = lower(name).find("rowid") != std::string::npos || iequals(name, "oid");
    return (hidden(name) && is_column(name)) || is_source(expr.name) || is_source(expr.schema) ||
           ((is_source(expr.table) || row_id) && !is_column(name));
  };
  const auto renames_or_matches = [&](const sql::Source& other) {
    return other.natural || (other.kind == sql::SourceKind::join && !other.alias.empty()) ||
           std::ranges::any_of(other.using_columns, hidden, &sql::Name::text);
  };
  const auto implies_star = [](const sql::Select& select) { return select.items.empty() && select.rows.empty(); };
  return !source.column_names.empty() || std::ranges::any_of(tree.exprs, reads) ||
         std::ranges::any_of(tree.sources, renames_or_matches) || std::ranges::any_of(tree.selects, implies_star);
}

/// Ways to name a column or a table that the tree does not show as such: `#2`, `U&"..."` and `IN table`.
bool has_disguised_name(std::string_view text, const sql::Dialect& dialect) {
  sql::Lexer lexer(text, dialect);
  for (sql::Token before, token = lexer.next(); token.kind != sql::TokenKind::end; before = token, token = lexer.next()) {
    if (token.text.starts_with('#') || (before.is("IN") && !token.is("(")) || (before.is("U") && token.is("&")) ||
        lower(token.text).starts_with("u&")) {
      return true;
    }
  }
  return false;
}

bool is_unhidden(std::string_view text, const catalog::Catalog& full, const grounding::Hiding& hiding, int depth) {
  const sql::Dialect dialect(full.server());
  const auto tree = sql::parse(text, dialect);
  if (tree.statement == nullptr || depth > kMaxViewDepth || has_disguised_name(text, dialect)) return false;
  const auto is_query = [&](const sql::Statement& statement) {
    const bool defines_view = depth > 0 && statement.kind == sql::StatementKind::create_view;
    return !statement.partial && statement.query != nullptr && (statement.kind == sql::StatementKind::query || defines_view);
  };
  const auto is_plain = [&](const sql::Expr& expr) { return expr.kind != sql::ExprKind::call || is_plain_call(expr, full); };
  const auto is_open = [&](const sql::Source& source) {
    if (source.kind == sql::SourceKind::function) return source.call != nullptr;
    if (source.kind != sql::SourceKind::table) return true;
    const auto* table = full.find(source.table.schema.text, source.table.name.text);
    if (table == nullptr) return is_common_table(source.table, tree);
    if (hiding.hides_table(table->schema, table->name) || table->columns.empty()) return false;
    // A view's unqualified names may be looked up elsewhere than ours.
    if (table->kind == catalog::TableKind::view &&
        (full.find({}, table->name) != table || !is_unhidden(table->definition, full, hiding, depth + 1))) {
      return false;
    }
    return !may_read_hidden_column(source, *table, tree, hiding);
  };
  return std::ranges::all_of(tree.statements, is_query) && std::ranges::all_of(tree.exprs, is_plain) &&
         std::ranges::all_of(tree.sources, is_open);
}

}  // namespace

Result<> require_unhidden(std::string_view query, const catalog::Catalog& full, const grounding::Hiding& hiding) {
  if (!hiding.active() || is_unhidden(query, full, hiding, 0)) return {};
  return fail(Errc::refused,
              "parts of this database are hidden, and it is not certain that the query reads none of them. A query may "
              "use the tables that were shown, their columns by name instead of *, and common functions");
}

}  // namespace querent::assistant
