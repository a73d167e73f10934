#include <algorithm>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

struct Arguments {
  std::string actor;
  std::string connection;
  std::string descriptor;
  std::string decision;
  std::string text;
  int limit = 1000;
  std::optional<int> before;
};

Status print_records(Context& context, const Arguments& given, bool audit) {
  if (given.limit < 1) return fail(Errc::usage, "--limit is 1 or more");
  auto& store = *TRY(context.app())->home.store;
  // One more than is shown tells whether there are older ones.
  const auto wanted = int64_t{given.limit} + 1;
  json::array records =
      TRY(audit ? store.audit({given.actor, given.connection, given.descriptor, given.decision, given.text,
                               given.before, wanted})
                : store.history({given.actor, given.connection, "", "", given.text, given.before, wanted}));
  const bool truncated = std::ssize(records) == wanted;
  if (truncated) records.pop_back();
  std::reverse(records.begin(), records.end());
  if (context.json) {
    TRY(print_json(json::object{{audit ? "events" : "history", records}, {"truncated", truncated}}));
    return 0;
  }
  TRY(audit ? print_table(records,
                          {"id", "time", "actor", "connectionId", "descriptor", "decision", "statement", "reason"})
            : print_table(records, {"id", "time", "connectionId", "outcome", "rows", "milliseconds", "sql"}));
  if (truncated) tell(fmt::format("There are older records: pass --before {}", to_text(member(records.front(), "id"))));
  return 0;
}

}  // namespace

void add_record_commands(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options{{"--actor", "Only this actor's", &arguments->actor},
                              {"--connection", "Only this connection's", &arguments->connection},
                              {"--search", "Only statements that contain this", &arguments->text},
                              {"--limit", "The latest so many (default: 1000)", &arguments->limit},
                              {"--before", "Only records with a lower id", &arguments->before}};
  commands.push_back({"history", "Print what has been run, and how it ended", options,
                      [arguments](Context& context) { return print_records(context, *arguments, false); }, false});
  options.push_back({"--descriptor", "Only descriptors that start with this", &arguments->descriptor});
  options.push_back({"--decision", "allow or deny", &arguments->decision});
  commands.push_back({"audit", "Print the audit log", options,
                      [arguments](Context& context) { return print_records(context, *arguments, true); }, false});
}

}  // namespace querent::cli
