#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/connections.h"
#include "base/messages.h"

namespace querent::app {

/// What a question is about: a database, or else a schema that was read from a dump.
struct Subject {
  DatabasePtr database;
  CatalogPtr dump;

  std::string name() const { return database ? database->name() : "dump"; }
  Engine engine() const { return database ? database->engine() : dump->server().engine; }
};

inline Subject subject_of(DatabasePtr database) { return {.database = std::move(database)}; }

/// What the command line says. It wins over the saved settings and the configuration.
struct AssistantOptions {
  std::string provider;
  std::string model;
  std::string model_url;
  std::string knowledge_file;
};

struct RunRequest {
  /// "plan" or "auto".
  std::string mode = "plan";
  std::string workflow = "investigate";
  std::string objective;
  /// The id of the plan run that this follows up, or "last" for the caller's last draft on this connection.
  std::string continues;
  /// Further databases of the same server to ground it in.
  std::vector<std::string> databases;
  /// The draft goes to another model, so that its markings too must give away nothing hidden.
  bool for_model = false;
};

/// Everything that involves a model, for every front end. Any thread may call it. Making one does no I/O.
class Assistant {
 public:
  /// `home` outlives it.
  static Result<std::unique_ptr<Assistant>> open(Home& home, const AssistantOptions& options = {});
  /// Cancels the runs that are going, and stops the local model.
  ~Assistant();

  /// Carries out a run and gives its answer.
  ///
  /// A draft: `{runId, status: "drafted"|"no-statement", grounded, ungroundedReason?, type, statement, explanation,
  /// assumption?, readOnly, notReadOnlyReason, checked, uncheckedReason, findings, warnings, tables, tablesLeftOut,
  /// model, modelTurns, tokens: {input, output}, continues?}`. Without a statement, `explanation` says why.
  ///
  /// AUTO and Operate: `{runId, status: "reported"|"partial", report, claims: [{text, evidence: [id]}], evidence:
  /// [{id, tool, argument, result}], model, modelTurns, tokens}`. `report` is text that cites as "[e1]". A query's
  /// `result` is `{columns, rows, truncated}`. Operate adds the `readings`, `unmeasured` and `observations` of
  /// operate_report.
  Result<json::object> run(const gate::Caller& caller, const Subject& subject, const RunRequest& request,
                           const Notify& notify = {});

  /// The same in the background; gives the run's id. A request that is wrong or `engine_unsupported` fails here,
  /// before there is a run.
  Result<std::string> start(const std::string& actor, Subject subject, RunRequest request);

  /// The store's run, with `timeline`. `status` is "running", the answer's status, "cancelled", "interrupted" or
  /// "failed"; `answer` is null while it runs, and `{error}` after a failure.
  Result<json::object> find_run(const std::string& run_id);

  /// The events `{id, time, kind, headline}` after that id, waiting up to `patience` for one. `kind` is "started",
  /// "notice", "schema", "model", "check", "tool", or "finished", which is the last and has the run's `status`. None
  /// holds a draft.
  Result<json::array> events(const std::string& run_id, int64_t after, Milliseconds patience);

  /// False where the run is not going in this process.
  bool cancel(const std::string& run_id);

  /// `{tables, tokens, text, tablesLeftOut}`: what a plan run would send. A `budget` of 0 is the model's own.
  Result<json::object> context(const gate::Caller& caller, const Subject& subject, const RunRequest& request,
                               size_t budget, const Notify& notify = {});

  /// `{provider, model, url, hasKey, location, description}`. `location` is where requests go.
  Result<json::object> model_settings();
  /// Takes `{provider, model, url, key}`. Without `key`, the saved one stays only while the URL's origin does.
  Result<json::object> set_model_settings(const json::value& settings);

  /// Says which model would answer, and fails where its server is out of reach. It downloads nothing and spends no
  /// turn.
  Result<std::string> examine_model(const std::stop_token& stop);

  /// `{path, text, notes, glossary, examples: [{question, sql}], hide}`
  Result<json::object> knowledge();
  /// Replaces the file's TOML, if it is valid.
  Result<json::object> set_knowledge(std::string_view text);
  Result<json::object> save_example(std::string_view question, std::string_view sql);

  // For other people's models. Nothing hidden is in what these return. A draft for one is `run` with `for_model`.

  /// `{tables: [{name, kind, comment, rowsEstimate}]}`, the most relevant first.
  Result<json::object> find_tables(const gate::Caller& caller, const Subject& subject, const std::string& question,
                                   size_t limit);
  /// `{tables: [{name, ddl, indexes, rowsEstimate}], unknown: [name]}`
  Result<json::object> describe_tables(const gate::Caller& caller, const Subject& subject,
                                       const std::vector<std::string>& names);
  /// The check's report.
  Result<json::object> check_sql(const gate::Caller& caller, const Subject& subject, std::string_view sql);
  /// `{columns, rows, truncated, unmeasured: [{figure, cause}]}`, with no literal of anybody's statement.
  Result<json::object> take_reading(const gate::Caller& caller, const Subject& subject, ReadingKind kind);
  /// `{columns, rows, truncated}`, under the read-only profile and the budget of one statement.
  Result<json::object> run_read_query(const gate::Caller& caller, const Subject& subject, std::string_view sql);

 private:
  struct State;
  Assistant(Home& home, const AssistantOptions& options);

  std::unique_ptr<State> state_;
};

}  // namespace querent::app
