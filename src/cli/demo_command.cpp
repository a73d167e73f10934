#include <unistd.h>

#include "app/sample_database.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "http/server.h"
#include "system/process.h"

namespace querent::cli {
namespace {

struct Arguments {
  std::string question = "Which customers spent the most last month?";
  app::AssistantOptions model;
  bool studio = false;
};

void open_in_browser(const std::string& link) {
  // A session of its own lets the browser outlive us. Where this fails, the printed link is still there.
  if (auto opener = system::Child::start({"setsid", "--fork", "xdg-open", link})) opener->wait();
}

Result<> serve_studio(app::App& app, app::Assistant& assistant, std::string_view run_id) {
  return http::serve(app, assistant, {.port = 0}, interruption(), [&](const http::Ready& ready) {
    const auto new_link = [&] { return fmt::format("{}&run={}", ready.new_link(), run_id); };
    tell(fmt::format("\nThe studio is open on the sample database until Ctrl-C:\n  {}", new_link()));
    if (!system::environment("DISPLAY").empty() || !system::environment("WAYLAND_DISPLAY").empty()) {
      open_in_browser(new_link());
    }
  });
}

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
  if (arguments.studio || (!context.json && is_terminal(STDOUT_FILENO))) {
    TRY(serve_studio(*app, *assistant, text_of(answer["runId"])));
  }
  return answer["status"] == "drafted" ? 0 : 1;
}

}  // namespace

void add_demo_command(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = model_options(arguments->model);
  options.push_back({"--studio", "Serve the studio afterwards even without a terminal", &arguments->studio});
  options.push_back({"QUESTION", "What to ask about the shop", &arguments->question});
  commands.push_back({"demo", "Ask a question of a throwaway sample database, and open the studio on it", options,
                      [arguments](Context& context) { return demonstrate(context, *arguments); }, false});
}

}  // namespace querent::cli
