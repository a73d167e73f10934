#include "app/export.h"
#include "app/operate.h"
#include "app/schema_json.h"
#include "formats/json_results.h"
#include "http/call.h"

namespace querent::http {
namespace {

formats::Output output_to(Call& call, const Head& head) {
  return formats::Output([&call, head](std::string_view bytes) { return call.exchange.send_part(head, bytes); });
}

Result<app::EditorRequest> editor_request(const Call& call) {
  app::EditorRequest request{.sql = text_of(member(call.input, "sql")),
                             .cursor = call.integer("cursor"),
                             .query_id = call.text("queryId"),
                             .session_id = call.text("sessionId"),
                             .unlimited = call.flag("unlimited"),
                             .confirmed = call.flag("confirm"),
                             .plan_only = call.flag("explain"),
                             .abandoned = call.exchange.abandoned()};
  if (const auto seconds = number_of(member(call.input, "timeoutSeconds")))
    request.timeout = TRY(app::time_limit(*seconds));
  if (const auto column = call.integer("sortColumn"))
    request.sort = {static_cast<size_t>(*column), call.flag("sortDescending")};
  return request;
}

Result<> query(Call& call) {
  const app::DatabasePtr database = TRY(call.database());
  formats::Output output = output_to(call, {});
  formats::JsonResults results(output);
  const app::RunOutcome outcome =
      call.app.editor.run({.actor = call.caller.actor}, database, TRY(editor_request(call)), results);
  results.finish(to_json(outcome));
  // Rows may be on their way before a statement fails, so what the database says is never told by the status.
  const Errc code = outcome.error ? outcome.error->code : Errc::rejected;
  const bool reached_database =
      results.has_results() || code == Errc::rejected || code == Errc::timeout || code == Errc::cancelled;
  return call.exchange.finish({.status = reached_database ? 200 : status_for(code)}, output.text);
}

Result<> export_rows(Call& call) {
  const app::DatabasePtr database = TRY(call.database());
  app::EditorRequest request = TRY(editor_request(call));
  request.is_export = true;
  const formats::FormatName format = TRY(formats::format_named(call.text("format")));
  formats::EncoderOptions options{.format = format.format, .raw = call.flag("raw")};
  if (format.format == formats::Format::sql) {
    request.is_for_replay = true;
    app::SchemaCache& cache = *TRY(database->schema().in(call.caller, call.text("database")));
    options.insert = TRY(app::insert_target(call.caller, cache, request.sql, call.text("table")));
  }
  const Head head{.content_type = format.media_type,
                  .fields = {{"Content-Disposition", fmt::format("attachment; filename=\"result.{}\"", format.name)}}};
  formats::Output output = output_to(call, head);
  const app::RunOutcome outcome =
      call.app.editor.run({.actor = call.caller.actor}, database, request, *formats::make_encoder(options, output));
  return outcome.error ? fail(*outcome.error) : call.exchange.finish(head, "");
}

Result<> schema(Call& call) {
  const app::DatabasePtr database = TRY(call.database());
  formats::Output output = output_to(call, {});
  if (call.flag("namesOnly")) {
    if (!call.text("database").empty()) return fail(Errc::usage, "give either namesOnly or database");
    TRY(app::write_schema(TRY(database->gate().read_schema(call.caller, {.names_only = true})), output));
  } else {
    const auto asked = Clock::now();
    app::SchemaCache& cache = *TRY(database->schema().in(call.caller, call.text("database")));
    const app::CatalogPtr catalog =
        TRY(call.flag("warm") ? cache.warm(call.caller) : cache.read_since(call.caller, asked));
    TRY(app::write_schema(catalog->contents(), output));
  }
  return call.exchange.finish({}, output.text);
}

Result<> check(Call& call) {
  // Otherwise every half-typed name would have the schema read anew.
  constexpr std::chrono::seconds kRecent{30};
  const auto asked = call.flag("warm") ? Clock::now() - kRecent : Clock::now();
  const auto unit = call.flag("script") ? app::Database::Unit::script : app::Database::Unit::statement;
  return call.exchange.reply(check::to_json(
      TRY(TRY(call.database())->check(call.caller, call.text("sql"), asked, unit, call.text("database")))));
}

Result<> cancel(Call& call) {
  return call.exchange.reply(
      json::object{{"outcome", call.app.editor.cancel(TRY(call.database())->name(), call.text("queryId"))}});
}

Result<> operate(Call& call) {
  return call.exchange.reply(app::operate_report(TRY(app::take_readings(call.caller, *TRY(call.database())))));
}

Result<> session_state(Call& call) {
  return call.exchange.reply(
      call.app.editor.sessions().state(call.caller.actor, call.text("connectionId"), call.text("sessionId")));
}

Result<> close_session(Call& call) {
  call.app.editor.sessions().close(call.caller.actor, call.text("connectionId"), call.text("sessionId"));
  return call.reply_done({});
}

Result<> add_connection(Call& call) {
  app::Login login{.db = call.text("url"),
                   .password_command = call.text("passwordCommand"),
                   .agent_url = call.text("agentUrl"),
                   .read_only = call.flag("readOnly")};
  if (!call.text("password").empty()) login.password = call.text("password");
  return call.reply(call.app.connections.add({call.text("id"), login, call.flag("allowWrites"), call.flag("replace")}),
                    201);
}

}  // namespace

void add_database_routes(Routes& routes) {
  routes.insert({
      {"query", query},
      {"export", export_rows},
      {"cancel", cancel},
      {"schema", schema},
      {"check", check},
      {"operate", operate},
      {"session", session_state},
      {"closeSession", close_session},
      {"engines", [](Call& call) { return call.exchange.reply(app::list_engines()); }},
      {"connections", [](Call& call) { return call.reply_as("connections", call.app.connections.list()); }},
      {"addConnection", add_connection},
      {"removeConnection",
       [](Call& call) { return call.reply_done(call.app.connections.remove(call.text("connectionId"))); }},
      {"testConnection",
       [](Call& call) -> Result<> { return call.reply(app::test_connection(*TRY(call.database()), call.caller)); }},
  });
}

}  // namespace querent::http
