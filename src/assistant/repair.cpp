#include "assistant/repair.h"

#include <algorithm>

#include "base/text.h"

namespace querent::assistant {
namespace {

constexpr size_t kMaxFindings = 10;
constexpr size_t kMaxOwners = 2;

std::vector<size_t> tables_used(const check::Report& report, const catalog::Catalog& catalog) {
  std::vector<size_t> used;
  for (size_t table = 0; table < catalog.tables().size(); ++table) {
    if (std::ranges::count(report.tables, catalog.display_name(catalog.tables()[table])) > 0) used.push_back(table);
  }
  return used;
}

/// Small models seldom invent a column: they take a real one from the wrong table.
std::string where_column_is(std::string_view name, const std::vector<size_t>& used, const grounding::Ground& ground) {
  name.remove_prefix(name.rfind('.') + 1);
  const auto& tables = ground.catalog().tables();
  std::multimap<size_t, std::string> by_distance;
  for (size_t table = 0; table < tables.size() && by_distance.size() < kMaxFindings; ++table) {
    if (std::ranges::none_of(tables[table].columns, [&](const auto& column) { return iequals(column.name, name); }))
      continue;
    auto hint = fmt::format(" {} is a column of {}", name, ground.name_of(table));
    if (std::ranges::count(used, table) > 0) {
      by_distance.emplace(0, hint + ".");
    } else if (const auto steps = ground.graph().path(used, table); !steps.empty()) {
      std::vector<std::string> conditions;
      conditions.reserve(steps.size());
      for (const auto* step : steps) conditions.push_back(ground.condition_of(*step));
      by_distance.emplace(steps.size(), fmt::format("{}, which joins on {}.", hint, join(conditions, " and ")));
    }
  }
  std::string hints;
  for (size_t count = 0; const auto& [distance, hint] : by_distance) {
    if (++count <= kMaxOwners && distance == by_distance.begin()->first) hints += hint;
  }
  return hints;
}

}  // namespace

std::string repair_request(const check::Report& report, const grounding::Ground* ground) {
  const auto used = ground != nullptr ? tables_used(report, ground->catalog()) : std::vector<size_t>();
  std::vector<std::string> lines;
  for (const auto& finding : report.findings) {
    auto line = "- " + finding.message + (finding.message.ends_with('.') ? "" : ".");
    const auto owners =
        ground != nullptr && finding.kind == "unknown-column" ? where_column_is(finding.name, used, *ground) : "";
    line += owners;
    if (!finding.suggestions.empty()) line += fmt::format(" Did you mean {}?", join(finding.suggestions, " or "));
    if (lines.size() < kMaxFindings && std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  return fmt::format("The database would reject that statement:\n{}\nWrite the corrected statement.",
                     join(lines, "\n"));
}

std::string fingerprint_of(std::string_view statement) {
  std::string text(trim(statement));
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t' || c == '\r'; }, ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return text;
}

}  // namespace querent::assistant
