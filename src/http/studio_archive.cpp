#include "http/studio_archive.h"

#include <charconv>

#include "base/embed.h"

QUERENT_EMBED(querent_studio);

namespace querent::http {
namespace {

std::string_view take_field(const char*& at) {
  const std::string_view field(at);
  at += field.size() + 1;
  return field;
}

size_t take_number(const char*& at) {
  const std::string_view field = take_field(at);
  size_t number = 0;
  std::from_chars(field.begin(), field.end(), number);
  return number;
}

}  // namespace

// web/archive.ts writes the archive and describes it.
std::optional<StudioFile> find_studio_file(std::string_view path) {
  for (const char* at = querent_studio; *at != '\0';) {
    const std::string_view name = take_field(at);
    const std::string_view content_type = take_field(at);
    const size_t size = take_number(at);
    const size_t gzipped_size = take_number(at);
    if (name == path) return StudioFile{content_type, {at, gzipped_size}, size};
    at += gzipped_size;
  }
  return std::nullopt;
}

}  // namespace querent::http
