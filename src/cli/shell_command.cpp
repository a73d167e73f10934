#include <unistd.h>

#include "app/typing.h"
#include "base/text.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/line_editor.h"
#include "cli/pager.h"
#include "cli/run_output.h"
#include "cli/shell_tables.h"
#include "cli/terminal.h"
#include "formats/encoder.h"
#include "system/files.h"

namespace querent::cli {
namespace {

constexpr std::string_view kHelp =
    "SQL;          run it; end with \\G for one column on each line\n"
    "? QUESTION    draft a statement; ?? follows up on the last draft\n"
    "\\d [TABLE]    list the tables, or describe one\n"
    "use NAME      change the database\n"
    "source FILE   run a script\n"
    "\\unlimited    run the last query again, up to 100,000 rows\n"
    "\\quit         leave, as does Ctrl-D\n"
    "Tab completes names. Ctrl-C cancels a statement on the server, or drops the entry.\n";

struct Arguments {
  app::AssistantOptions model;
  bool yes = false;
};

/// An entry's first word in lower case, and what follows it.
struct Words {
  explicit Words(std::string_view entry) {
    entry = trim(entry);
    if (entry.ends_with(';')) entry.remove_suffix(1);
    first = lower(entry.substr(0, entry.find_first_of(" \t\n")));
    rest = trim(entry.substr(first.size()));
  }

  bool is(std::string_view names) const { return std::ranges::count(split(names, ' '), first) > 0; }

  std::string first;
  std::string rest;
};

class Shell {
 public:
  Shell(app::App& app, app::Assistant& assistant, app::Login login, app::DatabasePtr database, Server server, bool yes)
      : app_(app),
        assistant_(assistant),
        login_(std::move(login)),
        database_(std::move(database)),
        server_(std::move(server)),
        yes_(yes) {}

  void run() {
    const auto is_whole = [this](std::string_view text) {
      const Words words(text);
      return words.first.empty() || words.first.starts_with('?') || words.first.starts_with('\\') ||
             words.is("help exit quit use source delimiter") || read(text).is_complete;
    };
    while (const auto entry = lines_.read(prompt(), is_whole, std::exchange(draft_, ""))) {
      const Words words(*entry);
      if (words.is("\\q \\quit exit quit")) break;
      if (words.first.empty()) continue;
      if (app::is_free_of_secrets(*entry, server_)) lines_.remember(*entry);
      if (const Result<> done = take(*entry, words); !done) {
        // The terminal has echoed ^C.
        tell((interruption().stop_requested() ? "\nquerent: " : "querent: ") + done.error().message);
      }
      rearm_interruption();
    }
    if (in_transaction_) tell("The open transaction has been rolled back.");
  }

 private:
  std::string prompt() const {
    const std::string name = printable(std::filesystem::path(current_name_).filename().string());
    return (name.empty() ? "(none)" : name) + (in_transaction_ ? "*> " : "> ");
  }

  /// The result points into `script_`.
  app::Typed read(std::string_view text) { return app::read_typed(script_ = delimiter_ + std::string(text), server_); }

  Result<> take(const std::string& entry, const Words& words) {
    if (words.is("? \\? \\h help") && words.rest.empty()) return print(kHelp);
    if (entry.starts_with('?')) return ask(entry);
    if (words.is("\\d \\dt")) {
      const app::CatalogPtr catalog = TRY(TRY(here())->schema().read_since(Context::caller(), Clock::now()));
      return page(TRY(words.rest.empty() ? list_tables(*catalog) : describe_table(*catalog, words.rest)));
    }
    if (words.is("\\unlimited")) {
      const app::Typed last = read(last_);
      if (last_.empty() || !TRY(TRY(here())->check(Context::caller(), last.sql, Clock::now())).read_only) {
        return fail(Errc::usage, "the last entry was not a single query");
      }
      return execute(last, true);
    }
    last_.clear();
    if (words.is("source \\.")) return execute({.sql = TRY(system::read_text_file(words.rest))}, false);
    if (words.is("\\u")) return execute({.sql = "USE " + words.rest}, false);
    if (words.is("delimiter") && entry.find('\n') == std::string::npos) {
      delimiter_ = words.rest.empty() ? "" : entry + "\n";
      return {};
    }
    if (entry.starts_with('\\')) return fail(Errc::usage, "there is no such command; ? lists them");
    last_ = entry;
    return execute(read(entry), false);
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
    app::EditorRequest request{.sql = typed.sql, .session_id = "shell", .unlimited = unlimited};
    app::RunOutcome outcome = app_.editor.run(Context::caller(), database_, request, narrator);
    if (outcome.error && outcome.error->code == Errc::confirmation_required && outcome.statements_run == 0) {
      if (!yes_ && !agrees(located_error(outcome).message)) return fail(Errc::cancelled, "nothing was run");
      request.confirmed = true;
      outcome = app_.editor.run(Context::caller(), database_, request, narrator);
    }
    follow(outcome, request.confirmed);
    if (text.ends_with('\n') && !outcome.error)
      text.insert(text.size() - 1, fmt::format(" ({} ms)", outcome.elapsed.count()));
    TRY(page(text));
    for (const std::string& notice : outcome.notices) tell("querent: " + notice);
    return outcome.error ? fail(located_error(outcome)) : Result<>();
  }

  bool agrees(const std::string& why) {
    tell(why);
    const auto answer = lines_.read("Run it? [y/N] ", [](std::string_view) { return true; });
    return answer && Words(*answer).is("y yes");
  }

  void follow(const app::RunOutcome& outcome, bool has_written) {
    in_transaction_ = outcome.in_transaction;
    if (!outcome.database.empty() && outcome.database != current_name_) {
      current_name_ = outcome.database;
      elsewhere_.reset();
    }
    if (elsewhere_ && (has_written || database_->gate().target().allow_writes)) elsewhere_->schema().invalidate();
  }

  /// The database that drafts and names refer to. USE moves only the session's own connection.
  Result<app::DatabasePtr> here() {
    if (server_.engine != Engine::mysql || current_name_ == database_->gate().target().address.database)
      return database_;
    login_.database = current_name_;
    login_.agent_url.clear();
    if (!elsewhere_) elsewhere_ = TRY(app_.connections.open(login_));
    return elsewhere_;
  }

  Result<> ask(std::string_view entry) {
    const bool follows = entry.starts_with("??");
    const app::RunRequest request{.objective = std::string(trim(entry.substr(follows ? 2 : 1))),
                                  .continues = follows ? "last" : ""};
    json::object answer =
        TRY(assistant_.run(Context::caller(), app::subject_of(TRY(here())), request, terminal_notify()));
    TRY(print_answer(answer));
    if (answer["status"] != "drafted") return {};
    if (lower(lines_.read_key("Press a to put it on the input line, unrun, or any other key to leave it.\n")) != 'a')
      return {};
    draft_ = printable(text_of(answer["statement"]), true);
    // After a line comment, the semicolon needs a line of its own.
    if (!read(draft_).is_complete) draft_ += read(draft_ + ";").is_complete ? ";" : "\n;";
    return {};
  }

  std::vector<std::string> complete(std::string_view text, std::string_view before, std::string_view word) {
    const auto catalog =
        here().and_then([](const auto& database) { return database->schema().warm(Context::caller()); });
    return catalog ? app::completions(text, word, **catalog, trim(before)) : std::vector<std::string>();
  }

  app::App& app_;
  app::Assistant& assistant_;
  app::Login login_;
  app::DatabasePtr database_;
  app::DatabasePtr elsewhere_;
  Server server_;
  bool yes_;
  LineEditor lines_{app_.home.paths.state / "shell_history", std::bind_front(&Shell::complete, this)};
  /// The DELIMITER line in force, which goes before each entry.
  std::string delimiter_;
  std::string script_;
  std::string last_;
  std::string draft_;
  std::string current_name_ = database_->gate().target().address.database;
  bool in_transaction_ = false;
};

Status run_shell(Context& context, const Arguments& arguments) {
  if (!is_terminal(STDIN_FILENO) || !is_terminal(STDOUT_FILENO))
    return fail(Errc::usage, "the shell needs a terminal; for a script, use querent run -f FILE");
  app::App* app = TRY(context.app());
  const app::DatabasePtr database = TRY(context.database());
  const Server server = TRY(database->gate().open(Context::caller())).server();
  const auto assistant = TRY(app::Assistant::open(app->home, arguments.model));
  app->start_housekeeping();
  tell(fmt::format("Connected to {}. Type ? for help, or ? and a question.", describe(server)));
  Shell(*app, *assistant, context.login, database, server, arguments.yes).run();
  return 0;
}

}  // namespace

void add_shell_command(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = model_options(arguments->model);
  options.push_back({"--yes", "Run writes without asking", &arguments->yes});
  commands.push_back({"shell", "An interactive SQL shell that can also draft", options,
                      [arguments](Context& context) { return run_shell(context, *arguments); }});
}

}  // namespace querent::cli
