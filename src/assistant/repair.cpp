#include "assistant/repair.h"

#include <algorithm>

#include "base/messages.h"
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

std::string where_column_is(std::string_view name, const std::vector<size_t>& used, const grounding::Ground& ground) {
  name.remove_prefix(name.rfind('.') + 1);
  auto owners = ground.nearest_with_column(name, used);
  owners.resize(std::min(owners.size(), kMaxOwners));
  std::string hints;
  for (const size_t table : owners) {
    hints += fmt::format(" {} is a column of {}", name, ground.name_of(table));
    std::vector<std::string> conditions;
    if (std::ranges::count(used, table) == 0) {
      for (const auto* step : ground.graph().path(used, table)) conditions.push_back(ground.condition_of(*step));
    }
    hints += conditions.empty() ? "." : fmt::format(", which joins on {}.", join(conditions, " and "));
  }
  return hints;
}

std::string list_faults(const check::Report& report, const grounding::Ground* ground) {
  const auto used = ground != nullptr ? tables_used(report, ground->catalog()) : std::vector<size_t>();
  std::vector<std::string> lines;
  for (const auto* fault : faults_of(report)) {
    auto line = "- " + fault->message + (fault->message.ends_with('.') ? "" : ".");
    if (ground != nullptr && fault->kind == "unknown-column") line += where_column_is(fault->name, used, *ground);
    if (!fault->suggestions.empty()) line += fmt::format(" Did you mean {}?", join(fault->suggestions, " or "));
    if (lines.size() < kMaxFindings && std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  return join(lines, "\n");
}

}  // namespace

std::string caution_against(const check::Report& report, const grounding::Ground* ground) {
  return "\nWrite it as simply as you can. An earlier attempt had these faults:\n" + list_faults(report, ground);
}

std::string repair_request(const check::Report& report, const std::optional<Mended>& mended,
                           const grounding::Ground* ground) {
  auto text = fmt::format(
      "{}:\n{}\n",
      report.findings.empty() ? "That statement would give wrong rows" : "The database would reject that statement",
      list_faults(report, ground));
  if (mended && ground != nullptr) {
    text += fmt::format("This follows the schema's keys:\n{}\n",
                        fenced(mended->statement, name(ground->catalog().server().engine)));
  }
  return text + "Write the corrected statement.";
}

std::string fingerprint_of(std::string_view statement) {
  std::string text(trim(statement));
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t' || c == '\r'; }, ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return text;
}

}  // namespace querent::assistant
