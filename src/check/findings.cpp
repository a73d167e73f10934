#include "check/findings.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace querent::check {
namespace {

constexpr size_t kMostSuggestions = 3;
constexpr size_t kLongestName = 128;

/// Letter case and the way that words are joined make no difference.
std::string simplified(std::string_view name) {
  std::string simple = fold_case(name.substr(0, kLongestName));
  std::erase_if(simple, [](char c) { return c == '_' || c == ' ' || c == '-'; });
  return simple;
}

/// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

/// From 0 for the same name to 1 for one that has nothing to do with it.
double unlikeness(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.empty()) return 1;
  const double extra = static_cast<double>(b.size() - a.size()) / static_cast<double>(b.size());
  const double as_part = (a.size() > 2 && b.find(a) != std::string_view::npos) || b.ends_with(a) ? 0.25 + extra / 4 : 1;
  if (extra > 0.5) return as_part;
  return std::min(as_part, static_cast<double>(edit_distance(a, b)) / static_cast<double>(b.size()));
}

}  // namespace

void add(std::vector<Finding>& list, std::string_view kind, sql::Span span, std::string_view name, std::string message,
         std::vector<std::string> suggestions) {
  const auto repeats = [&](const Finding& other) { return other.offset == span.offset && other.kind == kind; };
  if (list.size() >= kMaxFindings || std::ranges::any_of(list, repeats)) return;
  list.push_back({.kind = kind,
                  .name = shorten(name, kLongestName * 2),
                  .offset = span.offset,
                  .length = span.length,
                  .message = std::move(message),
                  .suggestions = std::move(suggestions)});
}

void locate(std::vector<Finding>& list, std::string_view text) {
  std::ranges::sort(list, {}, [](const Finding& finding) { return std::pair(finding.offset, finding.kind); });
  size_t position = text.size() - without_bom(text).size();
  size_t line = 1;
  size_t column = 1;
  for (Finding& finding : list) {
    for (; position < std::min(finding.offset, text.size()); ++position) {
      if ((text[position] & 0xC0) != 0x80) ++column;
      if (text[position] != '\n') continue;
      ++line;
      column = 1;
    }
    finding.line = line;
    finding.column = column;
  }
}

std::vector<std::string> nearest(std::string_view wrong, const std::vector<std::string_view>& candidates) {
  constexpr double kFarthest = 0.5;
  constexpr double kBehindTheBest = 0.2;
  const std::string wanted = simplified(wrong);
  std::vector<std::pair<double, std::string_view>> ranked;
  for (const std::string_view candidate : candidates) {
    const double distance = unlikeness(wanted, simplified(candidate));
    if (distance <= kFarthest) ranked.emplace_back(distance, candidate);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (const auto& [distance, name] : ranked) {
    if (names.size() == kMostSuggestions || distance > ranked.front().first + kBehindTheBest) break;
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
  return names;
}

}  // namespace querent::check
