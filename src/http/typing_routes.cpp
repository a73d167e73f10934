#include "app/typing.h"
#include "base/text.h"
#include "http/call.h"

namespace querent::http {
namespace {

Result<> statements(Call& call) {
  const Server server{.engine = TRY(call.database())->engine()};
  const auto found = app::statements_in(text_of(member(call.input, "sql")), call.integer("cursor"), server);
  return call.exchange.reply(json::object{{"statements", json_array(found, [](const app::TypedStatement& each) {
                                             return json::object{{"text", each.text},
                                                                 {"repeatable", each.repeatable},
                                                                 {"mayChangeSchema", each.may_change_schema}};
                                           })}});
}

Result<> complete(Call& call) {
  const app::DatabasePtr database = TRY(call.database());
  app::SchemaCache& cache = *TRY(database->schema().in(call.caller, call.text("database")));
  const app::CatalogPtr catalog = TRY(cache.warm(call.caller));
  const auto found =
      app::offers(text_of(member(call.input, "sql")), call.text("word"), *catalog, trim(call.text("before")));
  return call.exchange.reply(json::object{{"completions", json_array(found, [](const app::Offer& each) {
                                             return json::object{
                                                 {"text", each.text}, {"kind", each.kind}, {"detail", each.detail}};
                                           })}});
}

Result<> table_query(Call& call) {
  const app::CatalogPtr catalog = TRY(TRY(call.database())->schema().warm(call.caller));
  return call.exchange.reply(
      json::object{{"sql", app::query_of_table(call.text("schema"), call.text("table"), *catalog)}});
}

}  // namespace

void add_typing_routes(Routes& routes) {
  routes.insert({{"statements", statements}, {"complete", complete}, {"tableQuery", table_query}});
}

}  // namespace querent::http
