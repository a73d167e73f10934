#include "cli/assistant_commands.h"

#include <unistd.h>

#include "app/assistant/evaluation.h"
#include "app/dump_file.h"
#include "app/operate.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

/// What the options of the commands in this file set.
struct Arguments {
  app::AssistantOptions model;
  app::RunRequest request;
  std::vector<std::string> words;
  std::string dump;
  std::string file;
  std::optional<int> budget;
  bool continues = false;
  bool bare_sql = false;
  bool execute = false;
};

struct Session {
  Arguments& arguments;
  bool json;
  app::Subject subject;
  std::unique_ptr<app::Assistant> assistant;
  app::Caller caller = Context::caller();
  Notify notify = terminal_notify();

  Result<json::object> run() const { return assistant->run(caller, subject, arguments.request, notify); }
  Result<> show(const json::object& answer) const { return json ? print_json(answer) : print_answer(answer); }
};

Result<app::Subject> subject_for(Context& context, const std::string& dump) {
  if (dump.empty()) return app::subject_of(TRY(context.database()));
  if (context.login.names_a_database()) return fail(Errc::usage, "give either --db or --schema");
  return app::Subject{.dump = TRY(app::read_dump_file(dump))};
}

Command command(std::string name, std::string summary, Status (*run)(Session&),
                const std::function<std::vector<Option>(Arguments&)>& own_options) {
  const auto arguments = std::make_shared<Arguments>();
  auto options = own_options(*arguments);
  std::ranges::copy(model_options(arguments->model), std::back_inserter(options));
  options.push_back({"--also", "Ground it in this further database of the server too", &arguments->request.databases});
  const auto start = [arguments, run](Context& context) -> Status {
    arguments->request.objective = join(arguments->words, " ");
    if (arguments->continues) arguments->request.continues = "last";
    auto subject = TRY(subject_for(context, arguments->dump));
    Session session{*arguments, context.json, std::move(subject),
                    TRY(app::Assistant::open(TRY(context.app())->home, arguments->model))};
    return run(session);
  };
  return {std::move(name), std::move(summary), std::move(options), start};
}

Option dump_option(Arguments& arguments) {
  return {"--schema", "A schema dump to use in place of a database", &arguments.dump};
}
Option continue_option(Arguments& arguments) {
  return {"-c,--continue", "Build on your last draft on this database", &arguments.continues};
}

std::string why_withheld(const json::value& answer) {
  const auto& findings = items_of(member(answer, "findings"));
  const auto because = [&](std::string_view what, std::string_view key) {
    return fmt::format("{}: {}", what, text_of(member(answer, key)));
  };
  if (!is_true(member(answer, "grounded"))) return because("the run is ungrounded", "ungroundedReason");
  if (member(answer, "statement").is_null()) return because("there is none", "explanation");
  if (!findings.empty()) return fmt::format("it would be rejected: {}", text_of(member(findings.front(), "message")));
  return is_true(member(answer, "readOnly")) ? because("it is unchecked", "uncheckedReason")
                                             : because("it is not read-only", "notReadOnlyReason");
}

Status ask(Session& session) {
  if (session.json && session.arguments.bare_sql) return fail(Errc::usage, "give either --sql or --json");
  const auto answer = TRY(session.run());
  const auto has = [&](std::string_view quality) { return is_true(answer.at(quality)); };
  const auto statement = text_of(answer.at("statement"));
  const bool sound = !statement.empty() && has("grounded") && items_of(answer.at("findings")).empty();
  if (!session.arguments.bare_sql) return session.show(answer).map([&] { return sound ? 0 : 1; });
  if (!sound || !has("checked") || !has("readOnly")) {
    tell("querent: no statement is printed, because " + why_withheld(answer));
    return 1;
  }
  for (const auto& warning : items_of(answer.at("warnings")))
    tell(printable(fmt::format("querent: warning: {}", text_of(member(warning, "message")))));
  TRY(print((is_terminal(STDOUT_FILENO) ? printable(statement, true) : std::string(statement)) + "\n"));
  return 0;
}

Status show_context(Session& session) {
  auto& arguments = session.arguments;
  if (arguments.budget && *arguments.budget <= 0) return fail(Errc::usage, "--budget is a number of tokens above 0");
  const auto context_of = [&](std::string_view question) -> Result<json::value> {
    arguments.request.objective = question;
    return TRY(session.assistant->context(session.caller, session.subject, arguments.request,
                                          arguments.budget.value_or(0), session.notify));
  };
  if (!arguments.file.empty()) {
    if (!arguments.words.empty()) return fail(Errc::usage, "give either a question or --batch");
    if (session.subject.database) TRY(session.subject.database->schema().warm(session.caller));
    TRY(answer_batch(arguments.file, "question", context_of));
    return 0;
  }
  const auto context = TRY(context_of(join(arguments.words, " ")));
  if (!session.json)
    tell(fmt::format("About {} tokens; tables shown: {}", to_text(member(context, "tokens")),
                     items_of(member(context, "tables")).size()));
  TRY(session.json ? print_json(context) : print(printable(text_of(member(context, "text")), true) + "\n"));
  return 0;
}

Status report(Session& session) {
  const auto answer = TRY(session.run());
  TRY(session.show(answer));
  return text_of(answer.at("status")) == "reported" ? 0 : 1;
}

Status investigate(Session& session) {
  session.arguments.request.mode = "auto";
  return report(session);
}

Status operate(Session& session) {
  session.arguments.request.workflow = "operate";
  if (!session.arguments.words.empty()) return report(session);
  const auto by_rules = app::operate_report(TRY(app::take_readings(session.caller, *session.subject.database)));
  TRY(session.json ? print_json(by_rules) : print_readings(by_rules));
  return 0;
}

Status evaluate(Session& session) {
  const auto summary =
      TRY(app::evaluate(*session.assistant, session.caller, session.subject, session.arguments.request.databases,
                        TRY(read_input(session.arguments.file)), session.arguments.execute, session.notify));
  const json::value* error = summary.if_contains("error");
  const int status = error == nullptr ? 0 : session.caller.stop.stop_requested() ? 130 : 4;
  if (session.json) return print_json(summary).map([&] { return status; });
  std::vector<std::string> columns{"question", "clean", "mended", "repairs", "seconds"};
  if (session.arguments.execute) columns.emplace_back("correct");
  TRY(print_table(items_of(summary.at("results")), columns));
  const auto figure = [&](std::string_view key) { return to_text(summary.at(key)); };
  TRY(print(
      fmt::format("{}: {} of {} drafts are clean and {} mended, after {} repairs. {} tokens in, {} out, {:.1f} s.\n",
                  printable(text_of(summary.at("model"))), figure("clean"), figure("questions"), figure("mended"),
                  figure("repairs"), to_text(member(summary.at("tokens"), "input")),
                  to_text(member(summary.at("tokens"), "output")), number_of(summary.at("seconds")).value_or(0))));
  if (session.arguments.execute)
    TRY(print(fmt::format("{} of {} return the reference's rows.\n", figure("correct"), figure("judged"))));
  for (const auto& result : items_of(summary.at("results"))) {
    if (const auto why = text_of(member(result, "unjudged")); !why.empty())
      tell(printable(fmt::format("The reference of \"{}\" failed: {}", text_of(member(result, "question")), why)));
  }
  if (error != nullptr) tell(printable(fmt::format("It ended early: {}", text_of(member(*error, "message")))));
  return status;
}

}  // namespace

std::vector<Option> model_options(app::AssistantOptions& options) {
  return {{"--provider", "openai, anthropic, ollama or local (the default)", &options.provider},
          {"--model", "The model's name", &options.model},
          {"--model-url", "The model's server; by itself, an OpenAI-compatible one", &options.model_url},
          {"--knowledge", "A file of notes, terms, examples and names to hide", &options.knowledge_file}};
}

void add_assistant_commands(Commands& commands) {
  using Options = std::vector<Option>;
  commands.push_back(
      command("ask", "Draft one checked statement for a question; nothing is run", ask, [](Arguments& set) {
        return Options{{"QUESTION", "What you want to know", &set.words, true},
                       {"--sql", "Print the bare statement, and only if it is checked, read-only and has no finding",
                        &set.bare_sql},
                       continue_option(set),
                       dump_option(set)};
      }));
  commands.push_back(command("context", "Show what ask would send to the model", show_context, [](Arguments& set) {
    return Options{{"QUESTION", "What you want to know", &set.words},
                   {"--batch", "A JSON Lines file of {question}", &set.file},
                   {"--budget", "Tokens to fit in, instead of the model's window", &set.budget},
                   continue_option(set),
                   dump_option(set)};
  }));
  commands.push_back(
      command("agent", "AUTO mode: let the model run read-only queries and report", investigate, [](Arguments& set) {
        return Options{
            {"OBJECTIVE", "What to find out", &set.words, true},
            {"--workflow", "investigate (the default), optimize, assess, analyze or operate", &set.request.workflow}};
      }));
  commands.push_back(
      command("operate", "Take the server's readings, and say what stands out", operate, [](Arguments& set) {
        return Options{
            {"OBJECTIVE", "A question for the model about them; without one, no model is used", &set.words},
            {"--mode", "plan (the default) takes every reading first; in auto the model chooses", &set.request.mode}};
      }));
  commands.push_back(command("eval", "Measure a model's drafts on your own questions", evaluate, [](Arguments& set) {
    return Options{
        {"FILE", "A JSON Lines file of {question, sql}", &set.file, true},
        {"--execute", "Also compare each draft's rows with the reference's, under the read-only profile", &set.execute},
        dump_option(set)};
  }));
}

}  // namespace querent::cli
