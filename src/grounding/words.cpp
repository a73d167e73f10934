#include "grounding/words.h"

#include <fmt/core.h>
#include <libstemmer.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_set>

#include "base/text.h"

namespace querent::grounding {
namespace {

enum class Letter { none, small, capital, unspaced };

struct Character {
  int32_t code;
  Letter kind;
};

bool is_unspaced(int32_t code) {
  return (code >= 0x0E00 && code <= 0x0EFF) || (code >= 0x3040 && code <= 0x9FFF) || (code >= 0xAC00 && code <= 0xD7AF);
}

Character classify(int32_t code) {
  const auto category = utf8proc_category(code);
  if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_MC) return {code, Letter::none};
  if (is_unspaced(code)) return {code, Letter::unspaced};
  std::array<int32_t, 4> parts{code};
  if (code >= 0xC0 && code < 0x250)
    utf8proc_decompose_char(code, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  return {utf8proc_tolower(parts[0]), category == UTF8PROC_CATEGORY_LU ? Letter::capital : Letter::small};
}

std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  characters.reserve(text.size() + 1);
  while (!text.empty()) {
    int32_t code = ' ';
    const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
    if (code < 0x300 || code > 0x36F) characters.push_back(classify(size > 0 ? code : ' '));
    text.remove_prefix(std::max<ssize_t>(size, 1));
  }
  characters.push_back({' ', Letter::none});
  return characters;
}

void append(std::string& word, int32_t code) {
  std::array<uint8_t, 4> bytes{};
  word.append(reinterpret_cast<const char*>(bytes.data()), utf8proc_encode_char(code, bytes.data()));
}

bool is_filler(std::string_view word) {
  static const auto listed = split(
      "a an the of in on at to for by with from and or not no is are was were be been do does did have has had what "
      "which who whom whose when where how many much all each every any some that this these those it its their there "
      "they them as than more most least less me we our show list give find return tell also but both either",
      ' ');
  static const std::unordered_set<std::string_view> fillers(listed.begin(), listed.end());
  return word.size() < 2 || fillers.contains(word);
}

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  const auto characters = characters_of(text);
  std::vector<std::string> words;
  Letter before = Letter::none;
  for (size_t i = 0; i + 1 < characters.size(); before = characters[i++].kind) {
    const auto [code, kind] = characters[i];
    const Letter after = characters[i + 1].kind;
    if (kind == Letter::unspaced) {
      if (after == Letter::unspaced || before != Letter::unspaced) append(words.emplace_back(), code);
      if (after == Letter::unspaced) append(words.back(), characters[i + 1].code);
    } else if (kind != Letter::none) {
      const bool hump = kind == Letter::capital && (before == Letter::small || after == Letter::small);
      if (hump || before == Letter::none || before == Letter::unspaced) words.emplace_back();
      append(words.back(), code);
    }
  }
  return words;
}

std::string stem(const std::string& word) {
  using Stemmer = std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)>;
  thread_local const Stemmer latin(sb_stemmer_new("english", nullptr), sb_stemmer_delete);
  thread_local const Stemmer cyrillic(sb_stemmer_new("russian", nullptr), sb_stemmer_delete);
  auto* stemmer = word.starts_with('\xD0') || word.starts_with('\xD1') ? cyrillic.get() : latin.get();
  const auto* stemmed = sb_stemmer_stem(stemmer, reinterpret_cast<const sb_symbol*>(word.data()), std::ssize(word));
  return {reinterpret_cast<const char*>(stemmed), static_cast<size_t>(sb_stemmer_length(stemmer))};
}

std::vector<std::string> terms_of(std::string_view text) {
  std::vector<std::string> terms;
  for (const auto& word : words_of(text)) {
    if (!is_filler(word)) terms.push_back(stem(word));
  }
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  return terms;
}

size_t estimate_tokens(std::string_view text) {
  size_t tokens = 0;
  size_t run = 0;
  char before = ' ';
  for (const char c : text) {
    const bool small = c >= 'a' && c <= 'z';
    const bool capital = c >= 'A' && c <= 'Z';
    if (!small && (!capital || (before >= 'a' && before <= 'z'))) run = 0;
    if (small || capital) {
      tokens += run++ % 5 == 0 ? 1 : 0;
    } else if (c != ' ' || before == ' ') {
      tokens += (c & 0xC0) == 0x80 && (before & 0xC0) == 0xC0 ? 0 : 1;
    }
    before = c;
  }
  return tokens;
}

std::string marked_as_data(std::string_view tag, std::string_view text) {
  std::string marked = fmt::format("<{}>\n", tag);
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t name = text[at] == '<' ? text.find_first_not_of("/ ", at + 1) : std::string_view::npos;
    if (name != std::string_view::npos && iequals(text.substr(name, tag.size()), tag)) {
      marked += "‹";
    } else {
      marked += text[at];
    }
  }
  return fmt::format("{}{}</{}>", marked, text.ends_with('\n') ? "" : "\n", tag);
}

}  // namespace querent::grounding
