#include "base/json.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace querent {

Result<json::value> parse_json(std::string_view text) {
  json::error_code error;
  json::parse_options options;
  options.max_depth = 64;
  json::value value = json::parse(text, error, {}, options);
  if (error) return fail(Errc::usage, "not valid JSON: {}", error.message());
  return value;
}

std::string to_text(const json::value& value) { return json::serialize(value); }

const json::value& member(const json::value& value, std::string_view key) {
  static const json::value absent;
  const json::value* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : absent;
}

std::string_view text_of(const json::value& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

const json::array& items_of(const json::value& value) {
  static const json::array empty;
  return value.is_array() ? value.get_array() : empty;
}

std::optional<double> number_of(const json::value& value) {
  if (!value.is_number()) return std::nullopt;
  return value.to_number<double>();
}

bool is_true(const json::value& value) { return value.is_bool() && value.get_bool(); }

json::object to_json(const Error& error) {
  json::object object{{"code", name(error.code)}, {"message", error.message}};
  if (error.engine_code != 0) object["engineCode"] = error.engine_code;
  return object;
}

}  // namespace querent
