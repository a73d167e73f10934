#include "app/database.h"

#include <algorithm>

#include "check/effect.h"
#include "sql/script.h"

namespace querent::app {
namespace {

/// A view may name a database whose view names another.
constexpr int kMostFurtherReads = 3;

bool doubts_a_name(const check::Report& report) {
  return std::ranges::any_of(report.findings,
                             [](const check::Finding& finding) { return finding.kind.starts_with("unknown-"); });
}

}  // namespace

Result<check::Report> Database::check(const Caller& caller, std::string_view text, Clock::time_point asked, Unit unit,
                                      const std::string& current) {
  SchemaCache& schema = *TRY(schema_.in(caller, current));
  const auto check_with = unit == Unit::script ? check::check_script : check::check_statement;
  const auto check_against = [&](const CatalogPtr& base) {
    check::Report report = check_with(text, *base);
    for (int reads = 0; reads < kMostFurtherReads && !report.schemas_to_read.empty(); ++reads) {
      const auto wider = schema.extended(caller, base, report.schemas_to_read);
      if (!wider) break;
      report = check_with(text, **wider);
    }
    return report;
  };
  const CatalogPtr warm = TRY(schema.warm(caller));
  check::Report report = check_against(warm);
  if (!doubts_a_name(report)) return report;
  const CatalogPtr fresh = TRY(schema.read_since(caller, asked));
  return fresh == warm ? report : check_against(fresh);
}

Result<RowSet> Database::read_query(const Caller& caller, std::string_view text, gate::Budget& budget) {
  return read(caller, "", text, budget);
}

Result<RowSet> Database::read_plan(const Caller& caller, std::string_view text, gate::Budget& budget) {
  return read(caller, gate::capabilities(engine()).explain_prefix, text, budget);
}

Result<RowSet> Database::read(const Caller& caller, std::string_view prefix, std::string_view text,
                              gate::Budget& budget) {
  TRY(gate_.require_profile(caller));
  const CatalogPtr catalog = TRY(schema_.warm(caller));
  sql::Splitter splitter(text);
  const auto first = splitter.next(catalog->server());
  const bool is_single = first && !splitter.next(catalog->server());
  const std::string statement = std::string(prefix).append(is_single ? first->text : text);
  const sql::Classification kind = check::effect_of(sql::classify(statement, catalog->server()), *catalog);
  auto rows = gate_.read_query(caller, statement, kind, budget);
  // A query that does not parse is refused like any other, but it is a slip that a model may mend.
  if (!rows && rows.error().code == Errc::refused && is_single && kind.verb == "SELECT" &&
      kind.effect == sql::Effect::unknown) {
    rows.error().code = Errc::rejected;
  }
  return rows;
}

}  // namespace querent::app
