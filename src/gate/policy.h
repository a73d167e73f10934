#pragma once

#include "base/result.h"
#include "gate/target.h"
#include "sql/classify.h"

namespace querent::gate {

Result<> editor_policy(const Target& target, const sql::Classification& statement, bool confirmed);
Result<> model_policy(const sql::Classification& statement);

}  // namespace querent::gate
