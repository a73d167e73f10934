#include "check/check.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "check/binder.h"
#include "check/effect.h"
#include "check/habits.h"
#include "sql/script.h"

namespace querent::check {
namespace {

/// Lines and columns are left to the caller.
Report check_one(std::string_view text, Schema& schema, bool with_names) {
  const sql::Dialect dialect(schema.catalog().server());
  const sql::Tree tree = sql::parse(text, dialect);
  Report report{.checked = true};
  if (tree.statement != nullptr) {
    if (with_names) Binder(text, tree, dialect, schema, report).bind(*tree.statement);
  } else if (tree.error->uncertain) {
    report.checked = false;
    report.unchecked_reason = tree.error->message;
  } else {
    report.findings.push_back(explain(*tree.error, text, dialect));
  }

  const sql::Classification own = sql::classify(text, tree, dialect);
  if (own.changes_schema && tree.error && tree.error->uncertain) schema.lose_track();
  const sql::Classification judged = effect_of(own, schema.catalog());
  report.read_only = judged.effect == sql::Effect::read;
  report.not_read_only_reason = judged.reason;
  // A function that the schema lacks may be a loadable one, or one that a dump left out.
  const bool calls_unknown = std::ranges::count(report.findings, kind::kUnknownFunction, &Finding::kind) > 0;
  const auto unknown = std::ranges::find_if(own.foreign_calls, [&](const sql::CalledFunction& call) {
    return !with_names || schema.has_made_function(call.name) ||
           ((!report.checked || calls_unknown) && schema.catalog().functions_named(call.name).empty());
  });
  if (dialect.mariadb && schema.catalog().server().sql_mode.find("ORACLE") != std::string::npos) {
    report.checked = false;
    report.unchecked_reason = "The grammar of sql_mode ORACLE is not covered";
    std::ranges::move(std::exchange(report.findings, {}), std::back_inserter(report.warnings));
  }
  if (report.read_only && unknown != own.foreign_calls.end()) {
    report.read_only = false;
    report.not_read_only_reason = fmt::format("it calls {}, which may be a stored function", unknown->name);
  }
  return report;
}

Report located(Report report, std::string_view text) {
  locate(report.findings, text);
  locate(report.warnings, text);
  return report;
}

void append(std::vector<Finding>& all, std::vector<Finding> own, size_t offset) {
  for (Finding& finding : own) {
    finding.offset += offset;
    all.push_back(std::move(finding));
  }
}

void append_new(std::vector<std::string>& all, std::vector<std::string> own) {
  for (std::string& name : own) {
    if (std::ranges::count(all, name) == 0) all.push_back(std::move(name));
  }
}

json::object to_json(const Finding& finding) {
  return {{"kind", finding.kind},       {"name", finding.name},
          {"line", finding.line},       {"column", finding.column},
          {"offset", finding.offset},   {"length", finding.length},
          {"message", finding.message}, {"suggestions", json_strings(finding.suggestions)}};
}

json::value text_or_null(const std::string& text) { return text.empty() ? json::value() : json::value(text); }

}  // namespace

Report check_statement(std::string_view statement, const catalog::Catalog& catalog) {
  Schema schema(catalog);
  return located(check_one(statement, schema, true), statement);
}

Report check_script(std::string_view script, const catalog::Catalog& catalog) {
  Schema schema(catalog);
  Report all{.read_only = true, .checked = true};
  sql::Splitter splitter(script);
  while (const auto statement = splitter.next(catalog.server())) {
    Report own = check_one(statement->text, schema, true);
    if (all.read_only && !own.read_only)
      all.not_read_only_reason = fmt::format("{} (line {})", own.not_read_only_reason, statement->line);
    if (all.checked && !own.checked)
      all.unchecked_reason = fmt::format("{} (line {})", own.unchecked_reason, statement->line);
    all.read_only &= own.read_only;
    all.checked &= own.checked;
    append(all.findings, std::move(own.findings), statement->offset);
    append(all.warnings, std::move(own.warnings), statement->offset);
    append_new(all.tables, std::move(own.tables));
    append_new(all.schemas_to_read, std::move(own.schemas_to_read));
  }
  return located(std::move(all), script);
}

Report check_without_schema(std::string_view statement, const Server& server) {
  const catalog::Catalog empty({.server = server});
  Schema schema(empty);
  Report report = check_one(statement, schema, false);
  if (report.checked) report.unchecked_reason = "There is no schema to check its names against";
  report.checked = false;
  return located(std::move(report), statement);
}

json::object to_json(const Report& report) {
  const auto encode = [](const Finding& finding) { return to_json(finding); };
  return {{"readOnly", report.read_only},
          {"notReadOnlyReason", text_or_null(report.not_read_only_reason)},
          {"checked", report.checked},
          {"uncheckedReason", text_or_null(report.unchecked_reason)},
          {"findings", json_array(report.findings, encode)},
          {"warnings", json_array(report.warnings, encode)},
          {"tables", json_strings(report.tables)}};
}

}  // namespace querent::check
