#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"
#include "grounding/joins.h"

namespace querent::grounding {

using Vector = std::vector<float>;

/// A question's meaning beside that of each table, as vectors of length 1. Either may be empty.
struct Meaning {
  Vector question;
  std::span<const Vector> tables;
};

/// The short text whose vector stands for a table.
std::string summary_of(const catalog::Table& table);

/// Orders a catalog's tables for a question. Built once for each catalog.
class Ranking {
 public:
  Ranking(const catalog::Catalog& catalog, const JoinGraph& graph);

  /// Every table's place in the catalog, the most relevant first.
  std::vector<size_t> rank(std::string_view question, const Meaning& meaning) const;

 private:
  struct Posting {
    uint32_t table;
    float weight;
  };

  void add(const std::string& term, uint32_t table, float weight);
  void index_compounds();
  std::vector<float> word_scores(std::string_view question) const;
  /// Each table's best neighbour's value.
  std::vector<float> of_neighbours(const std::vector<float>& values) const;

  const JoinGraph& graph_;
  size_t table_count_;
  std::unordered_map<std::string, std::vector<Posting>> postings_;
};

}  // namespace querent::grounding
