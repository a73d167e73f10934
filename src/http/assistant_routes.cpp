#include "base/text.h"
#include "http/call.h"

namespace querent::http {
namespace {

/// How soon a stream notices that its client has gone.
constexpr Milliseconds kEventWait{500};
constexpr Milliseconds kHeartbeat{15000};

Result<> start_run(Call& call) {
  app::RunRequest request{.objective = call.text("objective"), .continues = call.text("continues")};
  if (!call.text("mode").empty()) request.mode = call.text("mode");
  if (!call.text("workflow").empty()) request.workflow = call.text("workflow");
  for (const json::value& name : items_of(member(call.input, "databases")))
    request.databases.emplace_back(text_of(name));
  const std::string id = TRY(call.assistant.start(call.caller.actor, app::subject_of(TRY(call.database())), request));
  return call.exchange.reply(json::object{{"runId", id}}, 202);
}

Result<> cancel_run(Call& call) {
  const std::string id = call.text("id");
  if (call.assistant.cancel(id)) {
    // A moment's wait lets the answer say "cancelled" rather than "running".
    for (const auto start = Clock::now(); since(start) < kEventWait * 4;
         std::this_thread::sleep_for(Milliseconds(10))) {
      if (TRY(call.assistant.find_run(id))["status"] != "running") break;
    }
  }
  return call.reply(call.assistant.find_run(id));
}

Result<> stream_events(Call& call) {
  const std::string id = call.text("id");
  const Head head{.content_type = "text/event-stream", .fields = {{"X-Accel-Buffering", "no"}}};
  int64_t after = parse_number<int64_t>(call.exchange.header("Last-Event-ID")).value_or(0);
  for (auto sent = Clock::time_point(); !call.caller.stop.stop_requested();) {
    const bool is_running = TRY(call.assistant.find_run(id))["status"] == "running";
    const json::array events = TRY(call.assistant.events(id, after, is_running ? kEventWait : Milliseconds(0)));
    std::string text;
    for (const json::value& event : events) {
      after = member(event, "id").to_number<int64_t>();
      text += fmt::format("id: {}\ndata: {}\n\n", after, to_text(event));
    }
    if (!is_running || (!events.empty() && member(events.back(), "kind") == "finished"))
      return call.exchange.finish(head, text);
    if (text.empty() && call.exchange.status() != 0 && since(sent) < kHeartbeat) continue;
    TRY(call.exchange.send_part(head, text.empty() ? ":\n\n" : text));
    sent = Clock::now();
  }
  return {};
}

}  // namespace

void add_assistant_routes(Routes& routes) {
  routes.insert({
      {"startRun", start_run},
      {"run", [](Call& call) { return call.reply(call.assistant.find_run(call.text("id"))); }},
      {"cancelRun", cancel_run},
      {"runEvents", stream_events},
      {"model", [](Call& call) { return call.reply(call.assistant.model_settings()); }},
      {"setModel", [](Call& call) { return call.reply(call.assistant.set_model_settings(call.input)); }},
      {"knowledge", [](Call& call) { return call.reply(call.assistant.knowledge()); }},
      {"setKnowledge", [](Call& call) { return call.reply(call.assistant.set_knowledge(call.text("text"))); }},
      {"saveExample",
       [](Call& call) { return call.reply(call.assistant.save_example(call.text("question"), call.text("sql"))); }},
  });
}

}  // namespace querent::http
