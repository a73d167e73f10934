#include <thread>

#include "app/assistant/runs.h"
#include "app/assistant/toolbox.h"
#include "app/operate.h"
#include "base/text.h"
#include "models/http.h"

namespace querent::app {
namespace {

using assistant::Tool;

/// The schema takes a part of the window; results need the rest.
constexpr size_t kShareOfSchema = 2;
constexpr int kBriefingTurns = 3;
constexpr size_t kHeadlineBytes = 200;

/// Stops when the caller does, or when the time is up.
class TimeLimit {
 public:
  TimeLimit(const std::stop_token& outer, Milliseconds limit)
      : forward_(outer, [this] { source_.request_stop(); }), timer_([this, limit](const std::stop_token& done) {
          if (models::pause_for(limit, done)) source_.request_stop();
        }) {}

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> forward_;
  std::jthread timer_;
};

json::object to_answer(const assistant::Findings& findings, const models::Traits& model) {
  json::object answer{{"status", findings.partial_reason.empty() ? "reported" : "partial"},
                      {"report", assistant::report_text(findings)}};
  answer["claims"] = json_array(findings.claims, [](const assistant::Claim& claim) {
    return json::object{{"text", claim.text}, {"evidence", json_strings(claim.evidence)}};
  });
  answer["evidence"] = json_array(findings.evidence, [](const assistant::Evidence& piece) {
    return json::object{{"id", piece.id},
                        {"tool", name(piece.source.tool)},
                        {"argument", piece.source.argument},
                        {"result", piece.result}};
  });
  add_model_use(answer, model, findings.model_turns, findings.usage);
  return answer;
}

json::object spending_of(const AutoBudget& budget, const gate::Budget& left, int turns, Milliseconds elapsed) {
  const auto share = [](auto used, auto limit) { return json::object{{"used", used}, {"limit", limit}}; };
  const gate::Budget& whole = budget.database;
  return {
      {"statements", share(whole.statements - left.statements, whole.statements)},
      {"modelTurns", share(turns, budget.model_turns)},
      {"databaseSeconds", share(in_seconds(whole.database_time - left.database_time), in_seconds(whole.database_time))},
      {"seconds", share(in_seconds(elapsed), in_seconds(budget.run_time))}};
}

Result<assistant::Findings> carry_out(const RunContext& run, assistant::Investigation& investigation, Toolbox& toolbox,
                                      const std::stop_token& stop, const AutoBudget& budget) {
  bool has_evidence = false;
  int turns = 0;
  const auto count_spending = [&, start = Clock::now()] {
    if (run.request.mode == "auto") run.spending = spending_of(budget, toolbox.budget_left(), turns, since(start));
  };
  for (auto action = investigation.start();;) {
    count_spending();
    if (auto* findings = std::get_if<assistant::Findings>(&action)) return std::move(*findings);
    if (run.caller.stop.stop_requested()) return fail(Errc::cancelled, "cancelled");
    if (stop.stop_requested())
      return investigation.give_up(fmt::format("the budget of {} s is spent", in_seconds(budget.run_time)));
    if (const auto* error = std::get_if<Error>(&action)) {
      if (!has_evidence) return fail(*error);
      return investigation.give_up(error->message);
    }
    if (const auto* request = std::get_if<ChatRequest>(&action)) {
      ++turns;
      count_spending();
      run.record("model", "Asking the model");
      auto reply = run.chosen.model->chat(*request, stop);
      action = reply ? investigation.on_reply(std::move(*reply)) : reply.error();
    } else {
      const auto& use = std::get<assistant::UseTool>(action);
      auto result = toolbox.use(use);
      has_evidence = has_evidence || result.has_value();
      count_spending();
      run.record("tool", fmt::format("{} {}{}", name(use.tool), shorten(use.argument, kHeadlineBytes),
                                     result ? "" : " failed: " + shorten(result.error().message, kHeadlineBytes)));
      action = investigation.on_result(std::move(result));
    }
  }
}

Result<ChatRequest> first_request(const RunContext& run, assistant::Workflow workflow, Grounded& grounded,
                                  size_t budget) {
  const auto& ground = grounded.ground();
  const auto& server = ground.catalog().server();
  const auto instructions = run.request.mode == "plan" ? assistant::briefing_instructions(server)
                                                       : assistant::auto_instructions(workflow, server);
  if (workflow == assistant::Workflow::operate) {
    return ChatRequest{.system = instructions, .messages = {{.text = ground.hiding().redact(run.request.objective)}}};
  }
  return TRY(assistant::grounded_prompt(instructions, {run.request.objective}, ground, budget / kShareOfSchema,
                                        run.meaning_in(grounded)))
      .request;
}

}  // namespace

Result<json::object> investigate(const RunContext& run, assistant::Workflow workflow, const AutoBudget& budget) {
  const bool briefing = run.request.mode == "plan";
  const auto grounded = TRY(run.grounds.of(run.caller, run.subject, run.request.databases));
  run.notify(
      {fmt::format("{} will be sent to the model, which runs on {}",
                   workflow == assistant::Workflow::operate ? "The server's readings" : "Rows that its queries return",
                   models::location_of(run.chosen.settings))});
  const auto model = TRY(run.prepare_model());
  if (!briefing && !model.takes_tools) {
    return fail(Errc::model_unreachable,
                "{} cannot call tools, which AUTO mode needs. Choose another model, or use plan mode", model.name);
  }
  const assistant::InvestigationLimits limits{briefing ? kBriefingTurns : budget.model_turns,
                                              briefing ? model.prompt_budget : model.window * 3 / 4};
  assistant::Investigation investigation(TRY(first_request(run, workflow, *grounded, model.prompt_budget)),
                                         briefing ? std::vector<Tool>() : assistant::tools_of(workflow), limits,
                                         grounded->ground().hiding());
  const TimeLimit limit(run.caller.stop, budget.run_time);
  Toolbox toolbox({run.caller.actor, run.caller.run_id, limit.token()}, run.subject, grounded, budget.database);
  for (const auto& reading : std::span(kReadings).first(briefing ? kReadings.size() : 0)) {
    run.record("tool", fmt::format("{} {}", name(Tool::take_reading), reading.key));
    investigation.hand_in({Tool::take_reading, std::string(reading.key)}, TRY(toolbox.reading(reading.kind)),
                          kReadings.size());
  }
  auto answer = to_answer(TRY(carry_out(run, investigation, toolbox, limit.token(), budget)), model);
  if (workflow == assistant::Workflow::operate) {
    const auto by_rules = operate_report(toolbox.readings());
    answer.insert(by_rules.begin(), by_rules.end());
  }
  return answer;
}

}  // namespace querent::app
