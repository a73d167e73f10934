#include "check/reach.h"

#include <set>

#include "base/text.h"
#include "check/binder.h"
#include "check/effect.h"

namespace querent::check {
namespace {

class Tracer {
 public:
  explicit Tracer(const catalog::Catalog& catalog) : catalog_(catalog), dialect_(catalog.server()) {}

  Result<std::vector<Reached>> trace(std::string_view query) {
    TRY(read(query, nullptr));
    // Reading a view adds to the list.
    for (size_t next = 0; next < reached_.size();) {
      const auto [table, column] = reached_[next++];
      if (column != nullptr || table->kind != catalog::TableKind::view) continue;
      if (table->definition.empty()) return fail(Errc::refused, "the definition of a view that it uses is not known");
      TRY(read(table->definition, table));
    }
    return std::move(reached_);
  }

 private:
  Result<> read(std::string_view text, const catalog::Table* view) {
    const std::string_view subject = view == nullptr ? "it" : "a view that it uses";
    const sql::Tree tree = sql::parse(text, dialect_);
    const sql::Statement* statement = tree.statement;
    while (statement != nullptr && statement->inner != nullptr) statement = statement->inner;
    const bool defines_view =
        view != nullptr && statement != nullptr && statement->kind == sql::StatementKind::create_view;
    if (statement == nullptr || (statement->kind != sql::StatementKind::query && !defines_view))
      return fail(Errc::refused, "{} is not a query that is understood", subject);
    if (defines_view) return read(text.substr(statement->query->span.offset, statement->query->span.length), view);
    if (effect_of(sql::classify(text, tree, dialect_), catalog_).effect != sql::Effect::read)
      return fail(Errc::refused, "{} calls a function that may read anything", subject);

    Schema schema(catalog_);
    if (view != nullptr && !dialect_.postgres) schema.prefer(view->schema);
    Report report{.checked = true};
    Binder binder(text, tree, dialect_, schema, report);
    binder.bind(*statement);
    if (!report.checked || !report.findings.empty())
      return fail(Errc::refused, "{} has names that could not be resolved", subject);
    for (const sql::Expr& expr : tree.exprs) {
      if (expr.kind == sql::ExprKind::call && reads_by_name(expr.name.text))
        return fail(Errc::refused, "{} calls {}, which reads tables by their names", subject, expr.name.text);
    }
    for (const Relation& relation : binder.relations()) add({relation.table});
    for (const Use& use : binder.uses()) add({use.field->relation->table, use.field->column});
    return {};
  }

  static bool reads_by_name(std::string_view function) {
    const std::string name = lower(function);
    return name.starts_with("pragma_") || name.starts_with("duckdb_") || name.starts_with("pg_get_") ||
           name.starts_with("pg_stat_get_") || name.find("_to_xml") != std::string::npos;
  }

  void add(Reached reached) {
    if (reached.table != nullptr && seen_.emplace(reached.table, reached.column).second) reached_.push_back(reached);
  }

  const catalog::Catalog& catalog_;
  sql::Dialect dialect_;
  std::vector<Reached> reached_;
  std::set<std::pair<const catalog::Table*, const catalog::Column*>> seen_;
};

}  // namespace

Result<std::vector<Reached>> reach_of(std::string_view query, const catalog::Catalog& catalog) {
  return Tracer(catalog).trace(query);
}

}  // namespace querent::check
