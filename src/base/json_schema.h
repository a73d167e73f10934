#pragma once

#include "base/json.h"

namespace querent {

/// Checks input against one of our own JSON Schemas, which use only type, enum, required, properties, items,
/// minimum, maximum, minLength, maxLength and maxItems. `name` is what the error calls the value.
Result<> validate(const json::value& value, const json::value& schema, std::string_view name);

}  // namespace querent
