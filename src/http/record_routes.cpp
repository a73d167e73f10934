#include "http/call.h"

namespace querent::http {
namespace {

store::Filter filter_of(const Call& call) {
  return {call.text("actor"),
          call.text("connectionId"),
          call.text("descriptor"),
          call.text("decision"),
          call.text("search"),
          call.integer("before"),
          call.integer("limit").value_or(store::Filter().limit),
          call.text("connectionUrl")};
}

}  // namespace

void add_record_routes(Routes& routes) {
  routes.insert({
      {"audit", [](Call& call) { return call.reply_as("events", call.app.home.store->audit(filter_of(call))); }},
      {"history", [](Call& call) { return call.reply_as("history", call.app.home.store->history(filter_of(call))); }},
      {"runs", [](Call& call) { return call.reply_as("runs", call.app.home.store->runs(filter_of(call))); }},
      {"savedQueries", [](Call& call) { return call.reply_as("queries", call.app.home.store->saved_queries()); }},
      {"saveQuery",
       [](Call& call) {
         return call.reply_done(
             call.app.home.store->save_query(call.text("name"), call.text("sql"), call.text("connectionId")));
       }},
      {"removeQuery", [](Call& call) { return call.reply_done(call.app.home.store->remove_query(call.text("name"))); }},
  });
}

}  // namespace querent::http
