#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/database.h"
#include "base/json.h"

namespace querent::app {

/// One reading. One that the engine rejects or does not give in time comes back unmeasured.
Result<Reading> take_reading(const Caller& caller, Database& database, ReadingKind kind);

/// All six.
Result<std::vector<Reading>> take_readings(const Caller& caller, Database& database);

/// Rows as objects without their unmeasured figures; for health, the one object. Null for no rows at all.
json::value to_json(const Reading& reading);

/// `{readings, unmeasured: [{reading, figure?, cause}], observations: [{rule, reading, message}], report}`, the
/// report being the observations as text.
json::object operate_report(std::span<const Reading> readings);

}  // namespace querent::app
