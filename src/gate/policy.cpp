#include "gate/policy.h"

namespace querent::gate {

Result<> editor_policy(const Target& target, const sql::Classification& statement, bool confirmed) {
  const bool may_write = statement.effect >= sql::Effect::write;
  if (target.read_only && (may_write || statement.lifts_read_only)) {
    return fail(Errc::refused, "the connection is read-only, and this statement is not: {}", statement.reason);
  }
  if (may_write && !confirmed && !target.allow_writes) {
    return fail(Errc::confirmation_required, "this statement needs confirmation: {}", statement.reason);
  }
  return {};
}

Result<> model_policy(const sql::Classification& statement) {
  if (statement.effect == sql::Effect::read) return {};
  return fail(Errc::refused, "only a read-only statement may run, and this is not one: {}", statement.reason);
}

}  // namespace querent::gate
