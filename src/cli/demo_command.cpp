#include "app/sample_database.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

struct Arguments {
  std::string question = "Which customers spent the most last month?";
  app::AssistantOptions model;
};

Status demonstrate(Context& context, const Arguments& arguments) {
  app::App* app = TRY(context.app(app::Audience::api));
  const app::Caller caller = Context::caller();
  tell("Starting a throwaway MariaDB with a coffee roaster's shop in it.");
  app::SampleDatabase sample;
  const app::DatabasePtr database = TRY(sample.start(*app, caller));
  const auto assistant = TRY(app::Assistant::open(app->home, arguments.model));
  tell("Asking: " + arguments.question);
  json::object answer =
      TRY(assistant->run(caller, app::subject_of(database), {.objective = arguments.question}, terminal_notify()));
  TRY(context.json ? print_json(answer) : print_answer(answer));
  return answer["status"] == "drafted" ? 0 : 1;
}

}  // namespace

void add_demo_command(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = model_options(arguments->model);
  options.push_back({"QUESTION", "What to ask about the shop", &arguments->question});
  commands.push_back({"demo", "Ask a question of a throwaway sample database", options,
                      [arguments](Context& context) { return demonstrate(context, *arguments); }, false});
}

}  // namespace querent::cli
