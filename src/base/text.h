#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace querent {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }

/// ASCII letters only, as keywords and option names need. Names go through fold_case.
std::string lower(std::string_view text);
std::string upper(std::string_view text);

constexpr bool iequals(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

/// Lower case in any script. Bytes that are not UTF-8 are kept.
std::string fold_case(std::string_view text);

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

bool is_utf8(std::string_view text);

/// At most `bytes` bytes, cut between characters, with an ellipsis after a cut.
std::string shorten(std::string_view text, size_t bytes);

/// Harmless on a terminal: control characters, direction overrides and stray bytes become visible escapes.
/// With `keep_lines`, line feeds and tabs stay.
std::string printable(std::string_view text, bool keep_lines = false);

/// The terminal columns that printable text takes.
size_t display_width(std::string_view text);

/// The number that the whole of `text` spells.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace querent
