#pragma once

#include <functional>
#include <map>

#include "app/app.h"
#include "app/assistant/service.h"
#include "http/exchange.h"

namespace querent::http {

/// A request that has passed the guards and fits its operation.
struct Call {
  app::App& app;
  app::Assistant& assistant;
  Exchange& exchange;
  /// Its token stops when the client has gone.
  app::Caller caller;
  json::value input;

  std::string text(std::string_view key) const { return std::string(text_of(member(input, key))); }
  bool flag(std::string_view key) const { return is_true(member(input, key)); }
  std::optional<int64_t> integer(std::string_view key) const {
    const auto number = number_of(member(input, key));
    return number ? std::optional(static_cast<int64_t>(*number)) : std::nullopt;
  }
  Result<app::DatabasePtr> database() const {
    app::DatabasePtr found = TRY(app.connections.find(text("connectionId")));
    if (const std::string url = text("connectionUrl"); !url.empty() && url != found->url()) {
      return fail(Errc::not_found, "the connection \"{}\" now leads to another database, {}. Nothing was run",
                  found->name(), found->url());
    }
    return found;
  }

  template <typename T>
  Result<> reply(Result<T> value, int status = 200) {
    return exchange.reply(TRY(std::move(value)), status);
  }
  template <typename T>
  Result<> reply_as(std::string_view key, Result<T> value) {
    return exchange.reply(json::object{{key, TRY(std::move(value))}});
  }
  Result<> reply_done(Result<> outcome) {
    TRY(std::move(outcome));
    return exchange.reply(json::object{{"ok", true}});
  }
};

/// By the document's operationId.
using Routes = std::map<std::string_view, std::function<Result<>(Call&)>>;

void add_database_routes(Routes& routes);
void add_assistant_routes(Routes& routes);
void add_record_routes(Routes& routes);
void add_typing_routes(Routes& routes);

int status_for(Errc code);

}  // namespace querent::http
