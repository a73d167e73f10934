#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace querent {

namespace json = boost::json;

/// Refuses text that is nested more than 64 deep.
Result<json::value> parse_json(std::string_view text);
std::string to_text(const json::value& value);

/// The member `key`, or null where `value` is no object or lacks it. Calls chain.
const json::value& member(const json::value& value, std::string_view key);

/// Empty for a value of another type, so that a reply from outside can be read without a check at each step.
std::string_view text_of(const json::value& value);
const json::array& items_of(const json::value& value);
std::optional<double> number_of(const json::value& value);
bool is_true(const json::value& value);

template <typename Range, typename Convert>
json::array json_array(const Range& items, Convert convert) {
  json::array array;
  for (const auto& item : items) array.emplace_back(convert(item));
  return array;
}

template <typename Range>
json::array json_strings(const Range& items) {
  return json_array(items, [](std::string_view item) { return json::string(item); });
}

template <typename T>
json::value or_null(const std::optional<T>& value) {
  return value ? json::value(*value) : json::value();
}

/// `{code, message}`
json::object to_json(const Error& error);

}  // namespace querent
