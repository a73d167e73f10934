#include "app/assistant/service.h"

#include <atomic>
#include <condition_variable>
#include <map>
#include <thread>

#include "app/assistant/runs.h"
#include "app/assistant/toolbox.h"
#include "base/text.h"
#include "grounding/words.h"
#include "models/local.h"
#include "system/crypto.h"

namespace querent::app {
namespace {

constexpr size_t kMaxRunsAtOnce = 16;
constexpr size_t kMaxEarlierDrafts = 4;

std::string embedding_model(const Home& home) {
  const auto named =
      first_of({}, "QUERENT_EMBEDDING_MODEL", text_of(member(member(home.config, "assistant"), "embedding_model")));
  return named.empty() ? std::string(models::kDefaultEmbeddingModel) : named;
}

KnowledgeFile knowledge_file(const Home& home, const AssistantOptions& options) {
  const auto configured = text_of(member(member(home.config, "assistant"), "knowledge"));
  const auto named = first_of(options.knowledge_file, "QUERENT_KNOWLEDGE",
                              configured.empty() ? "" : (home.paths.config / configured).string());
  return {named.empty() ? home.paths.config / "knowledge.toml" : std::filesystem::path(named), !named.empty()};
}

Result<> validate_question(std::string_view text) {
  if (trim(text).empty()) return fail(Errc::usage, "the question is empty");
  if (text.size() > assistant::kMaxQuestionBytes) return fail(Errc::too_large, "the question is longer than 64 KiB");
  if (!is_utf8(text)) return fail(Errc::usage, "the question is not UTF-8 text");
  return {};
}

std::string url_of(const Subject& subject) { return subject.database ? subject.database->url() : ""; }

/// A run that has passed every test that needs no model, and has an id.
struct Admitted {
  gate::Caller caller;
  assistant::Workflow workflow;
  assistant::Question question;
  std::string continues;
  ModelChoice::Chosen chosen;
  AutoBudget budget;
};

}  // namespace

struct Assistant::State {
  State(Home& home, const AssistantOptions& options)
      : store(*home.store),
        config(home.config),
        models(home, options),
        knowledge(knowledge_file(home, options)),
        grounds(knowledge, embedding_model(home)) {}

  Result<std::string> run_to_continue(const gate::Caller& caller, const Subject& subject, const RunRequest& request) {
    if (request.continues != "last") return request.continues;
    // Failing a draft under this URL, one under another is found, so that the refusal can name the change.
    for (const std::string& url : {url_of(subject), std::string()}) {
      for (const auto& run :
           TRY(store.runs({.actor = caller.actor, .connection = subject.name(), .connection_url = url}))) {
        if (text_of(member(run, "status")) == "drafted") return std::string(text_of(member(run, "runId")));
      }
    }
    return fail(Errc::usage, "there is no earlier draft on this connection to continue from");
  }

  Result<assistant::Question> question_of(const Subject& subject, const RunRequest& request, std::string earlier_id) {
    TRY(validate_question(request.objective));
    assistant::Question question{request.objective};
    for (size_t step = 0; !earlier_id.empty() && step < kMaxEarlierDrafts; ++step) {
      auto found = store.run(earlier_id);
      if (!found && step > 0) break;
      const json::value run = TRY(std::move(found));
      const auto url = text_of(member(run, "connectionUrl"));
      if (text_of(member(run, "connectionId")) != subject.name())
        return fail(Errc::usage, "that run was on another connection");
      if (!url.empty() && url != url_of(subject)) {
        return fail(Errc::usage, "the connection's URL has changed since that draft, from {} to {}", url,
                    url_of(subject));
      }
      const auto& answer = member(run, "answer");
      if (const auto statement = text_of(member(answer, "statement")); !statement.empty()) {
        question.earlier.insert(question.earlier.begin(),
                                {std::string(text_of(member(run, "objective"))), std::string(statement)});
      }
      earlier_id = text_of(member(answer, "continues"));
    }
    return question;
  }

  Result<Admitted> admit(const gate::Caller& caller, const Subject& subject, const RunRequest& request) {
    if (request.mode != "plan" && request.mode != "auto") return fail(Errc::usage, "the mode must be plan or auto");
    Admitted run{.caller = caller, .workflow = TRY(assistant::workflow_named(request.workflow))};
    const bool operating = run.workflow == assistant::Workflow::operate;
    if (operating || request.mode == "auto") TRY(require_database(subject));
    if (!operating && request.mode == "auto") TRY(subject.database->gate().require_profile(caller));
    run.continues = TRY(run_to_continue(caller, subject, request));
    run.question = TRY(question_of(subject, request, run.continues));
    run.chosen = TRY(models.current());
    run.budget = TRY(auto_budget(config));
    TRY(knowledge.current());
    run.caller.run_id = system::random_hex(12);
    TRY(store.add_run({run.caller.run_id, caller.actor, subject.name(), request.mode, request.workflow,
                       request.objective, url_of(subject)}));
    return run;
  }

  void record(const std::string& run_id, const json::object& event) {
    // A timeline with a gap is better than a lost answer.
    std::ignore = store.add_run_event(run_id, event);
    const std::lock_guard lock(mutex);
    ++changes;
    changed.notify_all();
  }

  Result<json::object> carry_out(const Admitted& run, const Subject& subject, const RunRequest& request,
                                 const Notify& notify) {
    const auto& id = run.caller.run_id;
    json::object spending;
    const auto add_event = [&](json::object event) {
      if (!spending.empty()) event["budget"] = spending;
      record(id, event);
    };
    const auto add_line = [&](std::string_view kind, const std::string& headline) {
      add_event({{"kind", kind}, {"headline", headline}});
      if (notify && kind == "tool") notify({headline});
    };
    const auto tell = [&, tenths = uint64_t{0}](const Progress& progress) mutable {
      if (notify) notify(progress);
      if (progress.total == 0) return add_line("notice", progress.message);
      if (const uint64_t now = progress.done * 10 / progress.total; std::exchange(tenths, now) != now) {
        add_line("notice", fmt::format("{}: {}0 %", progress.message, now));
      }
    };
    add_line("started", "Started");
    const RunContext context{run.caller, subject, request, grounds, run.chosen, add_line, tell, spending};
    const bool drafting = request.mode == "plan" && run.workflow != assistant::Workflow::operate;
    auto answer = drafting ? draft(context, run.question) : investigate(context, run.workflow, run.budget);
    if (run.caller.stop.stop_requested()) answer = fail(Errc::cancelled, "cancelled");
    if (answer) {
      (*answer)["runId"] = id;
      if (!run.continues.empty()) (*answer)["continues"] = run.continues;
    }
    const std::string status(answer                                   ? text_of(answer->at("status"))
                             : answer.error().code == Errc::cancelled ? "cancelled"
                                                                      : "failed");
    std::ignore = store.finish_run(id, status, answer ? *answer : json::object{{"error", to_json(answer.error())}});
    add_event({{"kind", "finished"}, {"headline", answer ? status : answer.error().message}, {"status", status}});
    return answer;
  }

  Result<Toolbox> toolbox(const gate::Caller& caller, const Subject& subject) {
    return Toolbox(caller, subject, TRY(grounds.of(caller, subject)), TRY(auto_budget(config)).database);
  }

  struct Background {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  store::Store& store;
  const json::value& config;
  ModelChoice models;
  KnowledgeFile knowledge;
  Grounds grounds;
  std::mutex mutex;
  std::condition_variable changed;
  uint64_t changes = 0;
  std::mutex background_mutex;
  /// Last, so that the runs end before what they use.
  std::map<std::string, Background> background;
};

Result<std::unique_ptr<Assistant>> Assistant::open(Home& home, const AssistantOptions& options) {
  const auto section = TRY(Section::of(home.config, "assistant", {"knowledge", "embedding_model"}));
  for (std::string text; const auto* key : {"knowledge", "embedding_model"}) TRY(section.read(key, text));
  return std::unique_ptr<Assistant>(new Assistant(home, options));
}

Assistant::Assistant(Home& home, const AssistantOptions& options) : state_(std::make_unique<State>(home, options)) {}

Assistant::~Assistant() {
  for (auto& [id, run] : state_->background) run.thread.request_stop();
}

Result<json::object> Assistant::run(const gate::Caller& caller, const Subject& subject, const RunRequest& request,
                                    const Notify& notify) {
  return state_->carry_out(TRY(state_->admit(caller, subject, request)), subject, request, notify);
}

Result<std::string> Assistant::start(const std::string& actor, Subject subject, RunRequest request) {
  auto& background = state_->background;
  {
    const std::lock_guard lock(state_->background_mutex);
    std::erase_if(background, [](const auto& entry) { return entry.second.done.load(); });
    if (background.size() >= kMaxRunsAtOnce) return fail(Errc::busy, "{} runs are going already", background.size());
  }
  auto run = TRY(state_->admit({.actor = actor}, subject, request));
  auto id = run.caller.run_id;
  const std::lock_guard lock(state_->background_mutex);
  auto& entry = background[id];
  entry.thread =
      std::jthread([state = state_.get(), &done = entry.done, run = std::move(run), subject = std::move(subject),
                    request = std::move(request)](std::stop_token stop) mutable {
        run.caller.stop = std::move(stop);
        std::ignore = state->carry_out(run, subject, request, {});
        done = true;
      });
  return id;
}

Result<json::object> Assistant::find_run(const std::string& run_id) {
  auto run = TRY(state_->store.run(run_id));
  run.emplace("answer", nullptr);
  run["timeline"] = TRY(state_->store.run_events(run_id, 0));
  return run;
}

Result<json::array> Assistant::events(const std::string& run_id, int64_t after, Milliseconds patience) {
  const auto deadline = Clock::now() + patience;
  TRY(state_->store.run(run_id));
  std::unique_lock lock(state_->mutex);
  while (true) {
    const uint64_t seen = state_->changes;
    auto events = TRY(state_->store.run_events(run_id, after));
    if (!events.empty() || !state_->changed.wait_until(lock, deadline, [&] { return state_->changes != seen; }))
      return events;
  }
}

bool Assistant::cancel(const std::string& run_id) {
  const std::lock_guard lock(state_->background_mutex);
  const auto found = state_->background.find(run_id);
  if (found == state_->background.end() || found->second.done) return false;
  found->second.thread.request_stop();
  return true;
}

Result<json::object> Assistant::context(const gate::Caller& caller, const Subject& subject, const RunRequest& request,
                                        size_t budget, const Notify& notify) {
  const auto question =
      TRY(state_->question_of(subject, request, TRY(state_->run_to_continue(caller, subject, request))));
  const auto grounded = TRY(state_->grounds.for_question(caller, subject, request.databases, question));
  if (budget == 0) budget = TRY(state_->models.current()).model->traits(caller.stop).prompt_budget;
  const auto meaning_of = [&](const std::string& text) {
    return grounded->meaning_of(text, notify ? notify : [](const Progress&) {}, caller.stop);
  };
  const auto prompt = TRY(assistant::plan_prompt(question, grounded->ground(), budget, meaning_of));
  const auto text = assistant::text_of_request(prompt.request);
  return json::object{{"tables", json_strings(prompt.tables)},
                      {"tokens", grounding::estimate_tokens(text)},
                      {"text", text},
                      {"tablesLeftOut", prompt.tables_left_out}};
}

Result<json::object> Assistant::model_settings() {
  const auto settings = TRY(state_->models.current()).settings;
  const auto location = models::location_of(settings);
  const auto remote = fmt::format("{} ({}), on {}", settings.model.empty() ? "the server's model" : settings.model,
                                  settings.provider, location);
  return json::object{{"provider", settings.provider},
                      {"model", settings.model},
                      {"url", settings.url.find('@') == std::string::npos ? settings.url : location},
                      {"hasKey", !settings.key.empty()},
                      {"location", location},
                      {"description", settings.provider == "local" ? models::describe_local(settings) : remote}};
}

Result<json::object> Assistant::set_model_settings(const json::value& settings) {
  TRY(state_->models.save(settings));
  return model_settings();
}

Result<std::string> Assistant::examine_model(const std::stop_token& stop) {
  const auto [settings, model] = TRY(state_->models.current());
  TRY(model->reach(stop));
  return fmt::format("{}; a window of {} tokens", text_of(TRY(model_settings()).at("description")),
                     model->traits(stop).window);
}

Result<json::object> Assistant::knowledge() { return state_->knowledge.describe(); }

Result<json::object> Assistant::set_knowledge(std::string_view text) {
  TRY(state_->knowledge.replace(text));
  return knowledge();
}

Result<json::object> Assistant::save_example(std::string_view question, std::string_view sql) {
  TRY(state_->knowledge.add({std::string(question), std::string(sql)}));
  return knowledge();
}

Result<json::object> Assistant::find_tables(const gate::Caller& caller, const Subject& subject,
                                            const std::string& question, size_t limit) {
  if (!question.empty()) TRY(validate_question(question));
  return TRY(state_->toolbox(caller, subject)).find_tables(question, limit);
}

Result<json::object> Assistant::describe_tables(const gate::Caller& caller, const Subject& subject,
                                                const std::vector<std::string>& names) {
  return TRY(state_->toolbox(caller, subject)).describe_tables(names);
}

Result<json::object> Assistant::check_sql(const gate::Caller& caller, const Subject& subject, std::string_view sql) {
  return check::to_json(check_for(Reader::model, sql, *TRY(state_->grounds.of(caller, subject)), caller, subject));
}

Result<json::object> Assistant::take_reading(const gate::Caller& caller, const Subject& subject, ReadingKind kind) {
  return TRY(state_->toolbox(caller, subject)).reading(kind);
}

Result<json::object> Assistant::run_read_query(const gate::Caller& caller, const Subject& subject,
                                               std::string_view sql) {
  TRY(require_database(subject));
  TRY(subject.database->gate().require_profile(caller));
  return TRY(state_->toolbox(caller, subject)).query(sql);
}

}  // namespace querent::app
