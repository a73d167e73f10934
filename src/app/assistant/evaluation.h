#pragma once

#include "app/assistant/service.h"

namespace querent::app {

/// Drafts each question of a JSON Lines text of `{question, sql}`. With `execute`, it also runs each draft and its
/// reference under the read-only profile and compares their rows, which no model sees.
///
/// Gives `{model, questions, drafted, clean, repairs, tokens: {input, output}, seconds, results}`, and with `execute`
/// also `judged`, `correct` and `executionAccuracy`. Each result has `question`, `statement`, `clean`, `repairs`,
/// `seconds`, and with `execute` either `correct` or the reason `unjudged`. A failure after the first question
/// ends it with the results so far, and `error`.
Result<json::object> evaluate(Assistant& assistant, const Caller& caller, const Subject& subject,
                              const std::vector<std::string>& databases, std::string_view lines, bool execute,
                              const Notify& notify);

}  // namespace querent::app
