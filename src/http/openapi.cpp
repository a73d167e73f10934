#include "http/openapi.h"

#include <boost/url/parse.hpp>

#include "base/embed.h"
#include "base/json_schema.h"
#include "base/text.h"

QUERENT_EMBED(querent_openapi);

namespace querent::http {
namespace {

bool fits(std::string_view pattern, const std::vector<std::string>& segments, json::object& parameters) {
  const auto parts = split(pattern.substr(1), '/');
  if (parts.size() != segments.size()) return false;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].starts_with('{') && parts[i] != segments[i]) return false;
    if (parts[i].starts_with('{')) parameters[parts[i].substr(1, parts[i].size() - 2)] = segments[i];
  }
  return true;
}

}  // namespace

std::string_view OpenApi::text() { return querent_openapi; }

Result<OpenApi::Match> OpenApi::match(std::string_view method, std::string_view target) const {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return fail(Errc::usage, "the request's target is not a path and a query");
  Match match;
  for (const auto& parameter : url->params()) {
    if (match.parameters.contains(parameter.key)) return fail(Errc::usage, "a parameter is given twice");
    match.parameters[parameter.key] = parameter.value;
  }
  const std::vector<std::string> segments(url->segments().begin(), url->segments().end());
  for (const auto& path : member(document_, "paths").get_object()) {
    if (!fits(path.key(), segments, match.parameters)) continue;
    for (const auto& entry : path.value().get_object()) {
      match.methods.push_back(upper(entry.key()));
      if (match.methods.back() == method) match.operation = &entry.value();
    }
    break;
  }
  return match;
}

Result<json::value> OpenApi::input(const Match& match, Exchange& exchange) {
  json::value input = json::object();
  if (const json::value& body = member(*match.operation, "requestBody"); !body.is_null()) {
    input = TRY(parse_json(without_bom(TRY(exchange.body()))));
    TRY(validate(input, member(member(member(body, "content"), "application/json"), "schema"), "the body"));
  }
  for (const json::value& parameter : items_of(member(*match.operation, "parameters"))) {
    const std::string_view name = text_of(member(parameter, "name"));
    const json::value* given = match.parameters.if_contains(name);
    if (given == nullptr && is_true(member(parameter, "required"))) return fail(Errc::usage, "{} is required", name);
    if (given == nullptr) continue;
    const json::value& schema = member(parameter, "schema");
    const json::value value =
        text_of(member(schema, "type")) == "string" ? *given : parse_json(text_of(*given)).value_or(*given);
    TRY(validate(value, schema, name));
    input.get_object()[name] = value;
  }
  return input;
}

}  // namespace querent::http
