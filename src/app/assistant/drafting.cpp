#include <array>

#include "app/assistant/runs.h"
#include "assistant/plan.h"
#include "grounding/words.h"

namespace querent::app {
namespace {

/// How often a prompt that the server finds too long is halved.
constexpr int kMaxShrinks = 3;

Server usual_server(Engine engine) {
  constexpr std::array kVersions{80400, 150000, 34000, 10400};
  return {.engine = engine, .version = kVersions.at(static_cast<size_t>(engine))};
}

class Drafting {
 public:
  Drafting(const RunContext& run, Result<std::shared_ptr<Grounded>> grounded)
      : run_(run),
        grounded_(std::move(grounded)),
        server_(grounded_ ? (*grounded_)->full().server() : usual_server(run.subject.engine())) {}

  Result<json::object> answer(const assistant::Question& question) {
    const auto model = TRY(run_.prepare_model());
    size_t budget = model.prompt_budget;
    for (int shrinks = 0;; ++shrinks) {
      const auto prompt = TRY(prompt_for(question, budget));
      auto outcome = converse(prompt);
      if (outcome) return to_answer(std::move(*outcome), prompt, model);
      if (outcome.error().code != Errc::too_large || !grounded_ || shrinks == kMaxShrinks) return fail(outcome.error());
      budget = grounding::estimate_tokens(assistant::text_of_request(prompt.request)) / 2;
      run_.notify({"The model's window is smaller than assumed; sending less of the schema"});
    }
  }

 private:
  const grounding::Ground* ground() const { return grounded_ ? &(*grounded_)->ground() : nullptr; }

  Result<assistant::Prompt> prompt_for(const assistant::Question& question, size_t budget) const {
    if (!grounded_) return assistant::ungrounded_prompt(TRY(run_.grounds.redacted_without_schema(question)), server_);
    return assistant::plan_prompt(question, *ground(), budget, run_.meaning_in(**grounded_));
  }

  check::Report check(Reader reader, std::string_view statement) const {
    if (!grounded_) return check::check_without_schema(statement, server_);
    return check_for(reader, statement, **grounded_, run_.caller, run_.subject, run_.started);
  }

  Result<assistant::PlanOutcome> converse(const assistant::Prompt& first) const {
    assistant::PlanRun plan(first, server_, ground());
    for (auto action = plan.start();;) {
      if (const auto* request = std::get_if<ChatRequest>(&action)) {
        run_.record("model", plan.outcome().draft ? "Asking for a repair" : "Asking for a draft");
        const auto reply = run_.chosen.model->chat(*request, run_.caller.stop);
        if (!reply && (!plan.outcome().draft || reply.error().code == Errc::cancelled)) return fail(reply.error());
        if (!reply) run_.notify({"No repair: " + reply.error().message});
        action = reply ? plan.on_reply(*reply) : plan.finish();
      } else if (const auto* wanted = std::get_if<assistant::CheckDraft>(&action)) {
        const auto report = check(Reader::model, wanted->statement);
        run_.record("check", fmt::format("Findings in the draft: {}", report.findings.size()));
        action = plan.on_report(report);
      } else {
        return std::get<assistant::PlanOutcome>(std::move(action));
      }
    }
  }

  json::object to_answer(assistant::PlanOutcome outcome, const assistant::Prompt& prompt,
                         const models::Traits& model) const {
    auto& draft = outcome.draft;
    if (draft && grounded_ && ground()->hiding().active() && !run_.request.for_model) {
      draft->report = check(Reader::person, draft->reply.statement);
    }
    if (draft && !draft->changes.empty()) draft->report.warnings.push_back(assistant::warning_of(draft->changes));
    json::object answer{{"status", draft ? "drafted" : "no-statement"},
                        {"grounded", grounded_.has_value()},
                        {"type", name(server_.engine)},
                        {"statement", draft ? json::value(draft->reply.statement) : json::value()},
                        {"explanation", draft ? draft->reply.explanation : outcome.reason}};
    if (!grounded_) answer["ungroundedReason"] = grounded_.error().message;
    if (draft && !draft->reply.assumption.empty()) answer["assumption"] = draft->reply.assumption;
    const auto markings = check::to_json(draft ? draft->report : check::Report());
    answer.insert(markings.begin(), markings.end());
    answer["tablesSent"] = json_strings(prompt.tables);
    answer["tablesLeftOut"] = prompt.tables_left_out;
    add_model_use(answer, model, outcome.model_turns, outcome.usage);
    return answer;
  }

  const RunContext& run_;
  Result<std::shared_ptr<Grounded>> grounded_;
  Server server_;
};

}  // namespace

Result<models::Traits> RunContext::prepare_model() const {
  auto traits = TRY(chosen.model->prepare(notify, caller.stop));
  notify({fmt::format("The model is {} ({}), on {}", traits.name, chosen.settings.provider,
                      models::location_of(chosen.settings))});
  return traits;
}

assistant::MeaningOf RunContext::meaning_in(Grounded& grounded) const {
  return [this, &grounded](const std::string& text) { return grounded.meaning_of(text, notify, caller.stop); };
}

void add_model_use(json::object& answer, const models::Traits& model, int turns, const TokenUsage& usage) {
  answer["model"] = model.name;
  answer["modelTurns"] = turns;
  answer["tokens"] = json::object{{"input", usage.input}, {"output", usage.output}};
}

Result<json::object> draft(const RunContext& run, const assistant::Question& question) {
  auto grounded = run.grounds.for_question(run.caller, run.subject, run.request.databases, question);
  if (run.caller.stop.stop_requested()) return fail(Errc::cancelled, "cancelled");
  if (!grounded && (grounded.error().code == Errc::usage || grounded.error().code == Errc::not_found))
    return fail(grounded.error());
  run.record("schema", grounded ? fmt::format("Tables in the schema: {}", (*grounded)->full().tables().size())
                                : "The schema could not be read: " + grounded.error().message);
  return Drafting(run, std::move(grounded)).answer(question);
}

}  // namespace querent::app
