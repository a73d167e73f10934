#include <termios.h>
#include <unistd.h>

#include "app/typing.h"
#include "base/text.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/line_editor.h"
#include "cli/pager.h"
#include "cli/run_output.h"
#include "cli/terminal.h"
#include "formats/encoder.h"

namespace querent::cli {
namespace {

constexpr std::string_view kHelp =
    "SQL;          run it; end with \\G for one column on each line\n"
    "? QUESTION    draft a statement; ?? follows up on the last draft\n"
    "\\unlimited    run the last statement again, up to 100,000 rows\n"
    "\\quit         leave, as does Ctrl-D\n"
    "Tab completes names. Ctrl-C cancels a statement on the server, or drops the line.";

class Shell {
 public:
  Shell(app::App& app, app::Assistant& assistant, app::DatabasePtr database, Server server)
      : app_(app), assistant_(assistant), database_(std::move(database)), server_(std::move(server)) {}

  void run() {
    for (;;) {
      const LineEditor::Line line = lines_.read(prompt(), std::exchange(draft_, ""));
      if (line.ending == LineEditor::Line::Ending::interrupted) typed_.clear();
      const std::string command = typed_.empty() ? lower(trim(line.text)) : "";
      if (line.ending == LineEditor::Line::Ending::closed || command == "\\q" || command == "\\quit" ||
          command == "exit" || command == "exit;" || command == "quit" || command == "quit;") {
        break;
      }
      rearm_interruption();
      if (const Result<> done = take(command, line.text); !done) tell("querent: " + done.error().message);
    }
    if (in_transaction_) tell("The open transaction has been rolled back.");
  }

 private:
  std::string prompt() const {
    const std::string& name = database_->gate().target().address.database;
    const std::string first =
        printable(std::filesystem::path(current_database_.empty() ? name : current_database_).filename().string()) +
        (in_transaction_ ? "*> " : "> ");
    return typed_.empty() ? first : fmt::format("{:>{}}", "-> ", display_width(first));
  }

  Result<> take(std::string_view command, std::string_view line) {
    if (command == "?" || command == "\\?" || command == "\\h" || command == "help")
      return print(std::string(kHelp) + '\n');
    if (command == "\\unlimited") return execute(app::read_typed(last_, server_), true);
    if (command.starts_with('?')) return ask(trim(line));
    typed_ += line;
    const app::Typed typed = app::read_typed(typed_, server_);
    if (!typed.is_complete) return {};
    if (typed.sql.empty()) {
      typed_.clear();
      return {};
    }
    last_ = trim(std::exchange(typed_, ""));
    remember(last_);
    return execute(app::read_typed(last_, server_), false);
  }

  void remember(const std::string& entry) {
    if (app::is_free_of_secrets(entry, server_)) lines_.remember(entry);
  }

  Result<> execute(const app::Typed& typed, bool unlimited) {
    std::string text;
    formats::Output output([&](std::string_view block) {
      text += block;
      return Result<>();
    });
    const auto encoder = formats::make_encoder(
        {.format = typed.is_vertical ? formats::Format::vertical : formats::Format::table}, output);
    Narrator narrator(*encoder, true, "\\unlimited gives more.",
                      [&](std::string_view news) { text.append(news) += '\n'; });
    const app::RunOutcome outcome = run_asking_first(
        app_, database_, {.sql = typed.sql, .session_id = "shell", .unlimited = unlimited}, narrator, true);
    in_transaction_ = outcome.in_transaction;
    if (!outcome.database.empty()) current_database_ = outcome.database;
    TRY(page(text));
    for (const std::string& notice : outcome.notices) tell("querent: " + notice);
    return outcome.error ? fail(located_error(outcome)) : Result<>();
  }

  Result<> ask(std::string_view line) {
    remember(std::string(line));
    const bool follows = line.starts_with("??");
    const app::RunRequest request{.objective = std::string(trim(line.substr(follows ? 2 : 1))),
                                  .continues = follows ? "last" : ""};
    json::object answer =
        TRY(assistant_.run(Context::caller(), app::subject_of(database_), request, terminal_notify()));
    TRY(print_answer(answer));
    if (answer["status"] != "drafted") return {};
    // Only `a` will do: an Enter that was typed ahead must not apply the draft, for the next one to run it.
    TRY(print("Press a to put it on the input line, unrun, or any other key to leave it.\n"));
    if (lower(lines_.read_key()) != 'a') return {};
    tcflush(STDIN_FILENO, TCIFLUSH);
    draft_ = printable(text_of(answer["statement"]), true);
    if (!app::read_typed(draft_, server_).is_complete) draft_ += ';';
    return {};
  }

  std::vector<std::string> complete(std::string_view line, std::string_view word) {
    const auto catalog = database_->schema().warm(Context::caller());
    return catalog ? app::completions(typed_ + std::string(line), word, **catalog) : std::vector<std::string>();
  }

  app::App& app_;
  app::Assistant& assistant_;
  app::DatabasePtr database_;
  Server server_;
  LineEditor lines_{app_.home.paths.state / "shell_history",
                    [this](std::string_view line, std::string_view word) { return complete(line, word); }};
  std::string typed_;
  std::string last_;
  std::string draft_;
  std::string current_database_;
  bool in_transaction_ = false;
};

Status run_shell(Context& context, const app::AssistantOptions& options) {
  if (!is_terminal(STDIN_FILENO))
    return fail(Errc::usage, "the shell needs a terminal; for a script, use querent run -f FILE");
  app::App* app = TRY(context.app());
  const app::DatabasePtr database = TRY(context.database());
  const Server server = TRY(database->gate().open(Context::caller())).server();
  const auto assistant = TRY(app::Assistant::open(app->home, options));
  app->start_housekeeping();
  tell(fmt::format("Connected to {}. Type ? for help, or ? and a question.", describe(server)));
  Shell(*app, *assistant, database, server).run();
  return 0;
}

}  // namespace

void add_shell_command(Commands& commands) {
  const auto options = std::make_shared<app::AssistantOptions>();
  commands.push_back({"shell", "An interactive SQL shell that can also draft", model_options(*options),
                      [options](Context& context) { return run_shell(context, *options); }});
}

}  // namespace querent::cli
