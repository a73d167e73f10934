#include "base/json_schema.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace querent {
namespace {

bool has_type(const json::value& value, std::string_view type) {
  if (type == "string") return value.is_string() && is_utf8(text_of(value));
  if (type == "integer") return value.is_number() && std::floor(*number_of(value)) == *number_of(value);
  if (type == "number") return value.is_number();
  if (type == "boolean") return value.is_bool();
  return type == "array" ? value.is_array() : value.is_object();
}

Result<> check_range(double amount, const json::value& least, const json::value& most, std::string_view name,
                     std::string_view unit) {
  if (amount < number_of(least).value_or(amount))
    return fail(Errc::usage, "{} must be at least {}{}", name, *number_of(least), unit);
  if (amount > number_of(most).value_or(amount))
    return fail(Errc::usage, "{} must be at most {}{}", name, *number_of(most), unit);
  return {};
}

Result<> check_members(const json::object& object, const json::value& schema) {
  for (const json::value& key : items_of(member(schema, "required"))) {
    if (!object.contains(text_of(key))) return fail(Errc::usage, "{} is required", text_of(key));
  }
  for (const auto& entry : object) {
    const json::value& property = member(member(schema, "properties"), entry.key());
    if (!property.is_null()) TRY(validate(entry.value(), property, entry.key()));
  }
  return {};
}

}  // namespace

Result<> validate(const json::value& value, const json::value& schema, std::string_view name) {
  const std::string_view type = text_of(member(schema, "type"));
  if (!has_type(value, type)) return fail(Errc::usage, "{} must be of the type {}", name, type);
  if (const json::array& choices = items_of(member(schema, "enum"));
      !choices.empty() && std::ranges::count(choices, value) == 0) {
    return fail(Errc::usage, "{} must be one of {}", name, to_text(choices));
  }
  if (value.is_object()) return check_members(value.get_object(), schema);
  if (value.is_number())
    return check_range(*number_of(value), member(schema, "minimum"), member(schema, "maximum"), name, "");
  for (const json::value& item : items_of(value)) TRY(validate(item, member(schema, "items"), name));
  if (value.is_array())
    return check_range(static_cast<double>(items_of(value).size()), {}, member(schema, "maxItems"), name,
                       " items long");
  const auto characters = std::ranges::count_if(text_of(value), [](char byte) { return (byte & 0xC0) != 0x80; });
  return check_range(static_cast<double>(characters), member(schema, "minLength"), member(schema, "maxLength"), name,
                     " characters long");
}

}  // namespace querent
