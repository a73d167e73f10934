#include "check/effect.h"

#include <algorithm>

#include "base/text.h"

namespace querent::check {
namespace {

/// Why the call may write, or nothing.
std::string_view objection(const sql::CalledFunction& call, const catalog::Catalog& catalog) {
  for (const catalog::Function* function : catalog.functions_named(call.name)) {
    if (!function->built_in) return "a stored function, which may write";
    if (function->may_have_effects) return "which may have effects";
  }
  const auto& read = catalog.contents().read_schemas;
  const bool is_known =
      call.schema.empty() || catalog.server().engine != Engine::mysql || std::ranges::count(read, call.schema) > 0;
  return is_known ? "" : "a stored function, which may write";
}

}  // namespace

sql::Classification effect_of(const sql::Classification& classification, const catalog::Catalog& catalog) {
  sql::Classification judged = classification;
  judged.foreign_calls.clear();
  for (const sql::CalledFunction& call : classification.foreign_calls) {
    if (judged.effect >= sql::Effect::write) break;
    const std::string_view reason = objection(call, catalog);
    if (reason.empty()) continue;
    judged.effect = sql::Effect::write;
    judged.reason = "it calls " + call.name + ", " + std::string(reason);
  }
  return judged;
}

}  // namespace querent::check
