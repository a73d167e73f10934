#include "base/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace querent {
namespace {

struct Character {
  /// Negative for a byte that is not UTF-8.
  int32_t code;
  std::string_view bytes;
};

Character take_character(std::string_view& text) {
  int32_t code = static_cast<unsigned char>(text.front());
  ptrdiff_t size = 1;
  if (code >= 0x80) {
    size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  }
  const Character character{size > 0 ? code : -1, text.substr(0, std::max<ptrdiff_t>(size, 1))};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  return bits < 0x80;
}

bool moves_text(int32_t code) { return (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069); }

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = upper(c);
  return result;
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return lower(text);
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code < 0) {
      result += bytes;
      continue;
    }
    std::array<uint8_t, 4> encoded{};
    result.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(utf8proc_tolower(code), encoded.data()));
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view without_bom(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text; }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    if (static_cast<unsigned char>(text.front()) < 0x80) {
      text.remove_prefix(1);
    } else if (take_character(text).code < 0) {
      return false;
    }
  }
  return true;
}

std::string shorten(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string printable(std::string_view text, bool keep_lines) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code == '\n' || code == '\t') {
      result += keep_lines ? bytes : code == '\n' ? "\\n" : "\\t";
    } else if (code == '\r') {
      if (!keep_lines || !text.starts_with('\n')) result += "\\r";
    } else if (code < 0x20 || code == 0x7F) {
      result += fmt::format("\\x{:02X}", static_cast<unsigned char>(bytes.front()));
    } else if ((code >= 0x80 && code < 0xA0) || moves_text(code)) {
      result += fmt::format("\\u{:04X}", code);
    } else {
      result += bytes;
    }
  }
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const int32_t code = take_character(text).code;
    width += code < 0x80 ? 1 : utf8proc_charwidth(code);
  }
  return width;
}

}  // namespace querent
