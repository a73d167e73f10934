#include "mcp/tools.h"

#include <algorithm>

#include "base/json_schema.h"
#include "base/text.h"

namespace querent::mcp {
namespace {

constexpr size_t kUsualTables = 15;
constexpr std::string_view kReadQuery = "run_read_query";

struct Invocation {
  app::Assistant& assistant;
  const app::Caller& caller;
  app::Subject subject;
  const json::value& arguments;

  std::string text(std::string_view key) const { return std::string(text_of(member(arguments, key))); }
};

struct Tool {
  std::string_view name;
  std::string_view description;
  json::value input;
  Result<json::object> (*run)(const Invocation&);
  /// It asks a model, which may be elsewhere and may answer differently each time.
  bool asks_model = false;
};

json::value schema(std::string_view required, const json::object& properties) {
  return json::object{{"type", "object"}, {"required", json::array{required}}, {"properties", properties}};
}

json::value one_text(std::string_view name) { return schema(name, {{name, json::object{{"type", "string"}}}}); }

Result<json::object> find_tables(const Invocation& call) {
  const auto limit = number_of(member(call.arguments, "limit"));
  return call.assistant.find_tables(call.caller, call.subject, call.text("question"),
                                    limit ? static_cast<size_t>(*limit) : kUsualTables);
}

Result<json::object> describe_tables(const Invocation& call) {
  std::vector<std::string> names;
  for (const json::value& name : items_of(member(call.arguments, "tables"))) names.emplace_back(text_of(name));
  return call.assistant.describe_tables(call.caller, call.subject, names);
}

Result<json::object> operate(const Invocation& call) {
  const std::string key = call.text("reading");
  return call.assistant.take_reading(call.caller, call.subject,
                                     std::ranges::find(kReadings, key, &ReadingName::key)->kind);
}

const std::vector<Tool>& all_tools() {
  static const std::vector<Tool> tools{
      {"find_tables", "Find the tables that a question needs, the most relevant first.",
       schema("question", {{"question", json::object{{"type", "string"}}},
                           {"limit", json::object{{"type", "integer"}, {"minimum", 1}, {"maximum", 200}}}}),
       find_tables},
      {"describe_tables", "Give the columns, keys and indexes of tables.",
       schema("tables",
              {{"tables",
                json::object{{"type", "array"}, {"items", json::object{{"type", "string"}}}, {"maxItems", 100}}}}),
       describe_tables},
      {"check_sql",
       "Check one statement against the real schema without running it. A finding means that the server would reject "
       "it.",
       one_text("sql"),
       [](const Invocation& call) { return call.assistant.check_sql(call.caller, call.subject, call.text("sql")); }},
      {"draft_sql", "Have Querent's own model draft and check one statement for a question. Nothing is run.",
       one_text("question"),
       [](const Invocation& call) {
         return call.assistant.run(call.caller, call.subject, {.objective = call.text("question"), .for_model = true});
       },
       true},
      {"operate", "Read one of the server's own reports. What is listed as unmeasured is unknown, not zero.",
       schema("reading",
              {{"reading",
                json::object{
                    {"type", "string"},
                    {"enum", json_array(kReadings, [](const ReadingName& each) { return json::string(each.key); })}}}}),
       operate},
      {kReadQuery, "Run one read-only query. The database enforces that, and rows, bytes and time are capped.",
       one_text("sql"),
       [](const Invocation& call) {
         return call.assistant.run_read_query(call.caller, call.subject, call.text("sql"));
       }},
  };
  return tools;
}

json::object result_of(std::string_view text, bool is_error) {
  // Member by member, because a list in braces copies what it holds.
  json::object result{{"isError", is_error}};
  json::object& block = result["content"].emplace_array().emplace_back(json::object()).as_object();
  block["type"] = "text";
  block["text"] = text;
  return result;
}

}  // namespace

json::array Tools::list(const app::Caller& caller) {
  const std::vector<std::string> names = connection_names();
  // A database that is merely out of reach for now keeps the tool; the call itself is refused if it has to be.
  std::vector<std::string> readable = names;
  std::erase_if(readable, [&](const std::string& name) {
    const auto database = app_.connections.find(name);
    if (!database || !(*database)->gate().may_have_profile()) return true;
    const Result<> profile = names.size() == 1 ? (*database)->gate().require_profile(caller) : Result<>();
    return !profile && profile.error().code == Errc::engine_unsupported;
  });
  json::array list;
  for (const Tool& tool : all_tools()) {
    if (tool.name == kReadQuery && readable.empty()) continue;
    json::value input = tool.input;
    if (names.size() > 1) {
      input.at("properties").as_object()["connection"] =
          json::object{{"type", "string"}, {"enum", json_strings(tool.name == kReadQuery ? readable : names)}};
      input.at("required").as_array().emplace_back("connection");
    }
    list.emplace_back(json::object{{"name", tool.name},
                                   {"description", tool.description},
                                   {"inputSchema", input},
                                   {"annotations", json::object{{"readOnlyHint", true},
                                                                {"destructiveHint", false},
                                                                {"idempotentHint", !tool.asks_model},
                                                                {"openWorldHint", tool.asks_model}}}});
  }
  return list;
}

Result<json::object> Tools::call(const app::Caller& caller, std::string_view name, const json::value& arguments) {
  const auto tool = std::ranges::find(all_tools(), name, &Tool::name);
  if (tool == all_tools().end()) return fail(Errc::usage, "there is no tool \"{}\"", shorten(name, 80));
  auto outcome = [&]() -> Result<json::object> {
    TRY(validate(arguments.is_null() ? json::object() : arguments, tool->input, "the arguments"));
    return tool->run({assistant_, caller, app::subject_of(TRY(database_for(arguments))), arguments});
  }();
  if (!outcome)
    return result_of(fmt::format("{}: {}", querent::name(outcome.error().code), outcome.error().message), true);
  json::value structured = std::move(*outcome);
  json::object result = result_of(to_text(structured), false);
  result["structuredContent"] = std::move(structured);
  return result;
}

std::vector<std::string> Tools::connection_names() {
  if (app_.connections.find(app::kDefaultConnection)) return {app::kDefaultConnection};
  std::vector<std::string> names;
  for (const json::value& each : app_.connections.list().value_or(json::array()))
    names.emplace_back(text_of(member(each, "id")));
  return names;
}

Result<app::DatabasePtr> Tools::database_for(const json::value& arguments) {
  const std::vector<std::string> names = connection_names();
  const std::string wanted(text_of(member(arguments, "connection")));
  if (wanted.empty() && names.size() == 1) return app_.connections.find(names.front());
  if (std::ranges::count(names, wanted) > 0) return app_.connections.find(wanted);
  if (names.empty()) return fail(Errc::usage, "Querent has no connection; start it with --db, or save one");
  return fail(Errc::usage, "connection must be one of: {}", join(names, ", "));
}

}  // namespace querent::mcp
