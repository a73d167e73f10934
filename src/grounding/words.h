#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace querent::grounding {

/// The words of a name or a sentence, in lower case and without accents: "HTTPOrder_lines2" gives http, order, lines.
/// Scripts that put no space between words give each pair of neighbouring characters.
std::vector<std::string> words_of(std::string_view text);

std::string stem(const std::string& word);

/// The stems of the words that carry meaning, each once.
std::vector<std::string> terms_of(std::string_view text);

/// An estimate that is above what common tokenizers count for schemas and prose.
size_t estimate_tokens(std::string_view text);

/// `text` between <tag> and </tag>, changed so that nothing in it can close or open such a marker.
std::string marked_as_data(std::string_view tag, std::string_view text);

}  // namespace querent::grounding
