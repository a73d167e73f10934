#include "system/toml.h"

#include <toml++/toml.h>

#include <sstream>

#include "system/files.h"

namespace querent::system {

Result<json::value> read_toml(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return json::object();
  return parse_toml(TRY(read_text_file(path)), path.string());
}

Result<json::value> parse_toml(std::string_view text, std::string_view name) {
  try {
    std::ostringstream converted;
    converted << toml::json_formatter(toml::parse(text));
    return parse_json(converted.view());
  } catch (const toml::parse_error& error) {
    return fail(Errc::usage, "{}:{}: {}", name, error.source().begin.line, error.description());
  }
}

}  // namespace querent::system
