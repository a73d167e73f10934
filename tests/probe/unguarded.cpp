// Sends each argument after the URLs as a model's statement that our classifier has wrongly passed as a read, so
// that only the engine's profile stands in its way. Prints "ok" or the error's code for each.

#include <span>

#include "app/app.h"

int main(int argc, char** argv) {
  using namespace querent;
  const auto app = app::App::open(app::Audience::owner).value();
  const auto database = app->connections.open({.db = argv[1], .agent_url = argv[2]}).value();
  for (const char* statement : std::span(argv, argc).subspan(3)) {
    gate::Budget budget{.statement_time = Milliseconds(1000)};
    const auto rows = database->gate().read_query({.actor = "test"}, statement, {.effect = sql::Effect::read}, budget);
    fmt::print("{}\n", rows ? "ok" : name(rows.error().code));
  }
}
