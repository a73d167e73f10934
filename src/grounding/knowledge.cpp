#include "grounding/knowledge.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "grounding/words.h"

namespace querent::grounding {
namespace {

constexpr size_t kMaxExamples = 3;
constexpr double kLeastOverlap = 0.2;

size_t shared_terms(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::count_if(a, [&](const std::string& term) { return std::ranges::binary_search(b, term); });
}

}  // namespace

void add_notes(const Knowledge& knowledge, std::vector<catalog::Table>& tables) {
  if (knowledge.notes.empty()) return;
  std::map<std::string, std::string_view> notes;
  for (const auto& [name, note] : knowledge.notes) notes[fold_case(name)] = note;
  const auto annotate = [&](const catalog::Table& table, const std::string& name, std::string& comment) {
    for (const auto& key : {name, table.schema + "." + name}) {
      if (const auto note = notes.find(fold_case(key)); note != notes.end()) {
        comment = fmt::format("{}{}{}", note->second, comment.empty() ? "" : "; ", comment);
      }
    }
  };
  for (auto& table : tables) {
    annotate(table, table.name, table.comment);
    for (auto& column : table.columns) annotate(table, table.name + "." + column.name, column.comment);
  }
}

std::vector<std::string> relevant_knowledge(const Knowledge& knowledge, std::string_view question) {
  const auto asked = terms_of(question);
  std::vector<std::string> lines;
  for (const auto& [term, meaning] : knowledge.glossary) {
    const auto terms = terms_of(term);
    if (!terms.empty() && shared_terms(terms, asked) == terms.size()) {
      lines.push_back(fmt::format("\"{}\" means: {}", term, meaning));
    }
  }
  std::multimap<double, const Example*, std::greater<>> closest;
  for (const auto& example : knowledge.examples) {
    const auto terms = terms_of(example.question);
    const auto shared = static_cast<double>(shared_terms(terms, asked));
    const double overlap = shared / std::max(static_cast<double>(terms.size() + asked.size()) - shared, 1.0);
    if (overlap >= kLeastOverlap) closest.emplace(overlap, &example);
  }
  for (size_t taken = 0; const auto& [overlap, example] : closest) {
    if (++taken > kMaxExamples) break;
    lines.push_back(fmt::format("\"{}\" was answered by:\n{}", example->question, example->sql));
  }
  return lines;
}

}  // namespace querent::grounding
