#include "app/assistant/evaluation.h"

#include <algorithm>

#include "app/assistant/toolbox.h"
#include "assistant/mend.h"
#include "base/text.h"
#include "sql/redact.h"

namespace querent::app {
namespace {

constexpr gate::Budget kBudget{
    .statement_time = Milliseconds(30'000), .statement_rows = 100'000, .statement_bytes = 64 << 20};

Result<std::vector<grounding::Example>> read_questions(std::string_view lines, bool needs_sql) {
  std::vector<grounding::Example> examples;
  for (size_t number = 0; const auto line : split(lines, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const auto item = parse_json(line).value_or(nullptr);
    const auto& [question, sql] = examples.emplace_back(
        grounding::Example{std::string(text_of(member(item, "question"))), std::string(text_of(member(item, "sql")))});
    if (trim(question).empty() || (needs_sql && sql.empty())) {
      return fail(Errc::usage, "line {} is not a JSON object with a question and its reference sql", number);
    }
  }
  if (examples.empty()) return fail(Errc::usage, "there are no questions");
  return examples;
}

/// Neither the order of the columns nor a number's spelling counts.
std::vector<std::vector<std::string>> comparable(const RowSet& result, bool ordered) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& row : result.rows) {
    auto& cells = rows.emplace_back();
    for (const auto& [kind, bytes] : row) {
      const bool fractional = kind == ValueKind::decimal || kind == ValueKind::floating;
      const auto number = fractional ? parse_number<double>(bytes) : std::nullopt;
      cells.push_back(kind == ValueKind::null ? "" : "=" + (number ? fmt::format("{:.12g}", *number) : bytes));
    }
    std::ranges::sort(cells);
  }
  if (!ordered) std::ranges::sort(rows);
  return rows;
}

/// Fails where the reference itself gives no whole result.
Result<bool> is_correct(const Caller& caller, Database& database, std::string_view reference, std::string_view draft) {
  auto budget = kBudget;
  const auto wanted = TRY(database.read_query(caller, reference, budget));
  if (wanted.truncated) return fail(Errc::too_large, "the reference returns too many rows to compare");
  if (draft.empty()) return false;
  const auto got = database.read_query(caller, draft, budget);
  const bool ordered =
      upper(sql::without_literals(reference, {.engine = database.engine()})).find("ORDER BY") != std::string::npos;
  return got && !got->truncated && comparable(*got, ordered) == comparable(wanted, ordered);
}

int64_t total_of(const json::array& results, std::string_view key) {
  int64_t total = 0;
  for (const auto& result : results) {
    total += is_true(member(result, key)) ? 1 : static_cast<int64_t>(number_of(member(result, key)).value_or(0));
  }
  return total;
}

Result<json::object> grounded(Result<json::object> answer) {
  if (!answer || is_true(answer->at("grounded"))) return answer;
  return fail(Errc::database_unreachable, "{}", text_of(answer->at("ungroundedReason")));
}

json::object result_of(const std::string& question, const json::value& answer) {
  const bool drafted = member(answer, "statement").is_string();
  const bool mended = std::ranges::any_of(items_of(member(answer, "warnings")), [](const json::value& warning) {
    return text_of(member(warning, "kind")) == assistant::kMended;
  });
  return {{"question", question},
          {"statement", member(answer, "statement")},
          {"drafted", drafted},
          {"mended", mended},
          {"clean",
           drafted && !mended && is_true(member(answer, "checked")) && items_of(member(answer, "findings")).empty()},
          {"repairs", static_cast<int>(number_of(member(answer, "modelTurns")).value_or(1)) - 1},
          {"inputTokens", member(member(answer, "tokens"), "input")},
          {"outputTokens", member(member(answer, "tokens"), "output")}};
}

}  // namespace

Result<json::object> evaluate(Assistant& assistant, const Caller& caller, const Subject& subject,
                              const std::vector<std::string>& databases, std::string_view lines, bool execute,
                              const Notify& notify) {
  const auto examples = TRY(read_questions(lines, execute));
  if (execute) TRY(require_database(subject));
  if (execute) TRY(subject.database->gate().require_profile(caller));
  // Its own actor, so that no follow-up of the person's builds on one of these drafts.
  auto evaluator = caller;
  evaluator.actor.insert(0, "eval:");
  const auto start = Clock::now();
  json::object summary;
  json::array results;
  for (const auto& [question, reference] : examples) {
    const auto asked = Clock::now();
    const RunRequest request{.objective = question, .databases = databases};
    auto run = grounded(assistant.run(evaluator, subject, request, results.empty() ? notify : nullptr));
    if (!run && results.empty()) return fail(run.error());
    if (!run) {
      summary["error"] = to_json(run.error());
      break;
    }
    const json::value answer = std::move(*run);
    summary["model"] = member(answer, "model");
    auto result = result_of(question, answer);
    result["seconds"] = in_seconds(since(asked));
    if (execute) {
      const auto correct = is_correct(caller, *subject.database, reference, text_of(member(answer, "statement")));
      result[correct ? "correct" : "unjudged"] = correct ? json::value(*correct) : json::value(correct.error().message);
    }
    results.push_back(std::move(result));
    notify({"Drafting", results.size(), examples.size()});
  }
  summary["questions"] = results.size();
  for (const auto* key : {"drafted", "clean", "mended", "repairs"}) summary[key] = total_of(results, key);
  summary["tokens"] =
      json::object{{"input", total_of(results, "inputTokens")}, {"output", total_of(results, "outputTokens")}};
  summary["seconds"] = in_seconds(since(start));
  if (execute) {
    const auto judged =
        std::ranges::count_if(results, [](const json::value& result) { return member(result, "correct").is_bool(); });
    const auto correct = total_of(results, "correct");
    summary["judged"] = judged;
    summary["correct"] = correct;
    if (judged > 0) summary["executionAccuracy"] = static_cast<double>(correct) / static_cast<double>(judged);
  }
  summary["results"] = std::move(results);
  return summary;
}

}  // namespace querent::app
