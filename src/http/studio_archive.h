#pragma once

#include <optional>
#include <string_view>

namespace querent::http {

struct StudioFile {
  std::string_view content_type;
  std::string_view gzipped;
  size_t size = 0;
};

/// One of the studio's files, in place in the program's own image. `path` starts with a slash.
std::optional<StudioFile> find_studio_file(std::string_view path);

}  // namespace querent::http
