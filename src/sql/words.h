#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <unordered_set>

#include "base/text.h"

namespace querent::sql {

/// Whether `word` is one of the blank-separated words of a short `list`, in any letter case.
constexpr bool among(std::string_view word, std::string_view list) {
  for (size_t start = 0; start < list.size();) {
    size_t end = start;
    while (end < list.size() && list[end] != ' ') ++end;
    if (iequals(word, {list.data() + start, end - start})) return true;
    start = end + 1;
  }
  return false;
}

struct CaselessHash {
  size_t operator()(std::string_view word) const {
    size_t hash = 0;
    for (const char c : word) hash = hash * 131 + static_cast<unsigned char>(lower(c));
    return hash;
  }
};

struct CaselessEqual {
  bool operator()(std::string_view a, std::string_view b) const { return iequals(a, b); }
};

/// The words of long blank-separated lists, which must outlive the set.
class WordSet {
 public:
  WordSet(std::initializer_list<std::string_view> lists) {
    for (const std::string_view list : lists) {
      for (const std::string_view word : split(list, ' ')) words_.insert(word);
    }
  }

  bool contains(std::string_view word) const { return words_.contains(word); }

 private:
  std::unordered_set<std::string_view, CaselessHash, CaselessEqual> words_;
};

}  // namespace querent::sql
