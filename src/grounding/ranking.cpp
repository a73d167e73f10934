#include "grounding/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "grounding/words.h"

namespace querent::grounding {
namespace {

// What a word counts for by where a table has it. In the table's own name it counts 1.
constexpr float kInTableComment = 0.7F;
constexpr float kInColumnName = 0.5F;
constexpr float kInColumnDetail = 0.4F;
constexpr float kInCompound = 0.7F;
constexpr float kInJoinedTable = 0.6F;
/// How far a table's score is raised towards that of the best table that it joins.
constexpr float kPullOfJoin = 0.4F;
/// Beyond this many words in its columns, a table matches partly by chance.
constexpr float kUsualWordCount = 12;
constexpr size_t kSummaryColumns = 12;
constexpr size_t kSummaryBytes = 300;
constexpr size_t kShortestPart = 4;
constexpr size_t kLongestCompound = 40;

/// Scales so that the best is 1 and whatever is at or below `floor` is 0.
void add_scaled(const std::vector<float>& values, float floor, std::vector<float>& scores) {
  const float best = *std::ranges::max_element(values);
  if (best <= floor) return;
  for (size_t i = 0; i < values.size(); ++i) scores[i] += std::max(values[i] - floor, 0.0F) / (best - floor);
}

}  // namespace

std::string summary_of(const catalog::Table& table) {
  std::vector<std::string> parts;
  if (words_of(table.comment).size() > 1) parts.push_back(shorten(table.comment, kSummaryBytes / 2));
  for (const auto& column : std::span(table.columns).first(std::min(table.columns.size(), kSummaryColumns))) {
    parts.push_back(join(words_of(column.name), " "));
  }
  return shorten(join(words_of(table.name), " ") + ": " + join(parts, ", "), kSummaryBytes);
}

Ranking::Ranking(const catalog::Catalog& catalog, const JoinGraph& graph)
    : graph_(graph), table_count_(catalog.tables().size()) {
  // Names repeat a great deal, and stemming is most of the work.
  std::unordered_map<std::string_view, std::vector<std::string>> known;
  const auto terms_in = [&](std::string_view text) -> const std::vector<std::string>& {
    const auto [entry, is_new] = known.try_emplace(text);
    if (is_new) entry->second = terms_of(text);
    return entry->second;
  };
  for (uint32_t number = 0; const auto& table : catalog.tables()) {
    const auto add_text = [&](std::string_view text, float weight) {
      for (const auto& term : terms_in(text)) add(term, number, weight);
    };
    add_text(table.name, 1);
    add_text(table.comment, kInTableComment);
    float word_count = 1;
    for (const auto& column : table.columns) word_count += static_cast<float>(terms_in(column.name).size());
    const float dilution = std::min(1.0F, std::pow(kUsualWordCount / word_count, 0.25F));
    for (const auto& column : table.columns) {
      add_text(column.name, kInColumnName * dilution);
      add_text(column.comment, kInColumnDetail * dilution);
      if (const size_t values = column.type.find('\''); values != std::string::npos) {
        add_text(std::string_view(column.type).substr(values), kInColumnDetail);
      }
      for (const auto& label : column.labels) add_text(label, kInColumnDetail);
    }
    ++number;
  }
  index_compounds();
}

void Ranking::add(const std::string& term, uint32_t table, float weight) {
  auto& postings = postings_[term];
  if (postings.empty() || postings.back().table != table) postings.push_back({table, 0});
  postings.back().weight = std::max(postings.back().weight, weight);
}

/// Lets "orderdetail" be found by "order" and "detail", where the schema has those words elsewhere.
void Ranking::index_compounds() {
  std::vector<std::pair<std::string, std::vector<Posting>>> parts;
  for (const auto& [term, postings] : postings_) {
    for (size_t cut = kShortestPart; cut + kShortestPart <= term.size() && term.size() <= kLongestCompound; ++cut) {
      const auto head = stem(term.substr(0, cut));
      const auto tail = stem(term.substr(cut));
      if (!postings_.contains(head) || !postings_.contains(tail)) continue;
      parts.insert(parts.end(), {{head, postings}, {tail, postings}});
      break;
    }
  }
  for (const auto& [term, postings] : parts) {
    for (const auto& [table, weight] : postings) postings_[term].push_back({table, weight * kInCompound});
  }
}

std::vector<float> Ranking::of_neighbours(const std::vector<float>& values) const {
  std::vector<float> best(values.size());
  for (const auto& join : graph_.joins()) {
    if (join.from == join.to) continue;
    best[join.from] = std::max(best[join.from], values[join.to]);
    best[join.to] = std::max(best[join.to], values[join.from]);
  }
  return best;
}

std::vector<float> Ranking::word_scores(std::string_view question) const {
  // A name may run two of the question's words together.
  const auto words = words_of(question);
  std::string extended(question);
  for (size_t i = 1; i < words.size(); ++i) extended += " " + words[i - 1] + words[i];

  std::vector<float> scores(table_count_);
  for (const auto& term : terms_of(extended)) {
    const auto found = postings_.find(term);
    if (found == postings_.end()) continue;
    const float rarity = std::log(1 + static_cast<float>(table_count_) / static_cast<float>(found->second.size() + 1));
    std::vector<float> own(table_count_);
    for (const auto& [table, weight] : found->second) own[table] = std::max(own[table], weight);
    const auto nearby = of_neighbours(own);
    for (size_t i = 0; i < table_count_; ++i) scores[i] += rarity * std::max(own[i], kInJoinedTable * nearby[i]);
  }
  return scores;
}

std::vector<size_t> Ranking::rank(std::string_view question, const Meaning& meaning) const {
  if (table_count_ == 0) return {};
  std::vector<float> scores(table_count_);
  add_scaled(word_scores(question), 0, scores);
  if (!meaning.question.empty() && meaning.tables.size() == table_count_) {
    std::vector<float> likeness;
    for (const auto& table : meaning.tables) {
      const bool comparable = table.size() == meaning.question.size();
      likeness.push_back(comparable ? std::transform_reduce(table.begin(), table.end(), meaning.question.begin(), 0.0F)
                                    : 0);
    }
    add_scaled(likeness, std::reduce(likeness.begin(), likeness.end()) / static_cast<float>(table_count_), scores);
  }
  const auto nearby = of_neighbours(scores);
  for (size_t i = 0; i < table_count_; ++i) scores[i] += kPullOfJoin * std::max(nearby[i] - scores[i], 0.0F);

  std::vector<size_t> order(table_count_);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t table) { return std::pair(-scores[table], table); });
  return order;
}

}  // namespace querent::grounding
