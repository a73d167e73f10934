#include "http/server.h"

#include <algorithm>

#include "app/tokens.h"
#include "base/text.h"
#include "http/call.h"
#include "http/listener.h"
#include "http/mcp_route.h"
#include "http/metrics.h"
#include "http/openapi.h"
#include "http/sign_ins.h"
#include "http/studio_route.h"

namespace querent::http {
namespace {

constexpr std::string_view kBearer = "Bearer ";

std::string_view without_port(std::string_view host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

Result<> refuse(Exchange& exchange, const Head& head, std::string_view code, std::string_view message) {
  return exchange.finish(head, to_text(json::object{{"error", json::object{{"code", code}, {"message", message}}}}));
}

/// All that a stranger may have us read.
bool has_small_body(const Exchange& exchange) {
  constexpr size_t kMostBytes = 4096;
  return parse_number<size_t>(exchange.header("Content-Length")).value_or(SIZE_MAX) <= kMostBytes;
}

/// Where a browser finds us.
std::string studio_url(const ServerOptions& options, const std::string& own_url, int port) {
  if (options.host_names.empty()) return own_url;
  const std::string& name = options.host_names.front();
  if (options.behind_tls_proxy) return "https://" + name;
  return fmt::format("{}://{}:{}", own_url.substr(0, own_url.find(':')), without_port(name), port);
}

class Api {
 public:
  Api(app::App& app, app::Assistant& assistant, const app::Tokens& tokens, const ServerOptions& options)
      : app_(app), assistant_(assistant), tokens_(tokens), options_(options) {
    add_database_routes(routes_);
    add_assistant_routes(routes_);
    add_record_routes(routes_);
    add_typing_routes(routes_);
    routes_["signIn"] = [this](Call& call) -> Result<> {
      const auto token = sign_ins_.redeem(call.text("code"));
      if (!token) return fail(Errc::refused, "this sign-in link has been used, or has expired");
      return call.exchange.reply(json::object{{"token", *token}});
    };
    routes_["health"] = [](Call& call) { return call.exchange.reply(json::object{{"status", "ok"}}); };
    routes_["openapi"] = [](Call& call) { return call.exchange.finish({}, OpenApi::text()); };
    routes_["metrics"] = [this](Call& call) {
      return call.exchange.finish({.content_type = "text/plain; version=0.0.4"}, metrics_.text());
    };
  }

  std::string new_sign_in_code() { return sign_ins_.new_code(); }

  void handle(Exchange& exchange) {
    const auto start = Clock::now();
    std::string operation = "none";
    Result<> outcome;
    try {
      outcome = dispatch(exchange, operation);
    } catch (const std::exception& error) {
      // Such as running out of memory: it ends this request and no other.
      outcome = fail(Errc::storage, "the request failed: {}", error.what());
    }
    if (!outcome && exchange.status() == 0) {
      std::ignore = exchange.reply(json::object{{"error", to_json(outcome.error())}}, status_for(outcome.error().code));
    }
    metrics_.count(operation, exchange.status(), Clock::now() - start);
  }

 private:
  Result<> dispatch(Exchange& exchange, std::string& operation) {
    TRY(check_host_and_origin(exchange));
    const std::string_view path = exchange.target().substr(0, exchange.target().find('?'));
    if (!path.starts_with("/api/") && (exchange.method() == "GET" || exchange.method() == "HEAD")) {
      if (const auto file = find_studio_file(path == "/" ? "/index.html" : path)) {
        operation = "studio";
        return serve_studio_file(exchange, *file);
      }
    }
    const bool is_open = path == "/healthz" || (path == "/api/sign-in" && has_small_body(exchange));
    const auto actor = is_open ? std::optional<std::string>("") : TRY(actor_of(exchange));
    if (!actor) {
      return refuse(exchange, {.status = 401, .fields = {{"WWW-Authenticate", "Bearer"}}}, "unauthorized",
                    "send a valid token as Authorization: Bearer TOKEN");
    }
    if (path == "/mcp") {
      operation = "mcp";
      return serve_mcp(exchange, tools_, *actor);
    }
    const OpenApi::Match match = TRY(document_.match(exchange.method(), exchange.target()));
    if (match.methods.empty()) return fail(Errc::not_found, "there is no such route; /api/openapi.json lists them");
    if (match.operation == nullptr) {
      return refuse(exchange, {.status = 405, .fields = {{"Allow", join(match.methods, ", ")}}}, "usage",
                    "the route has no such method");
    }
    operation = text_of(member(*match.operation, "operationId"));
    Call call{app_,
              assistant_,
              exchange,
              {.actor = *actor, .stop = exchange.abandoned()},
              TRY(OpenApi::input(match, exchange))};
    return routes_.at(operation)(call);
  }

  /// A page on another site can make a browser call us, by our address or by a name that it points here.
  Result<> check_host_and_origin(const Exchange& exchange) const {
    const std::string_view host = exchange.header("Host");
    const auto is_it = [&](const std::string& name) { return iequals(without_port(name), without_port(host)); };
    if (!system::is_loopback(without_port(host)) && without_port(host) != options_.address &&
        std::ranges::none_of(options_.host_names, is_it)) {
      return fail(Errc::refused, "the server does not go by that Host; start it with --host-name to add one");
    }
    const std::string_view origin = exchange.header("Origin");
    const auto is_origin = [&](std::string_view name) { return iequals(origin, fmt::format("https://{}", name)); };
    if (origin.empty() || iequals(origin, fmt::format("http://{}", host)) || is_origin(host) ||
        std::ranges::any_of(options_.host_names, is_origin)) {
      return {};
    }
    return fail(Errc::refused, "requests from another Origin are refused");
  }

  Result<std::optional<std::string>> actor_of(const Exchange& exchange) const {
    const std::string_view given = exchange.header("Authorization");
    if (!iequals(given.substr(0, kBearer.size()), kBearer)) return std::nullopt;
    const std::string_view token = trim(given.substr(kBearer.size()));
    if (sign_ins_.is_session(token)) return "owner";
    return tokens_.actor_of(token);
  }

  app::App& app_;
  app::Assistant& assistant_;
  const app::Tokens& tokens_;
  const ServerOptions& options_;
  mcp::Tools tools_{app_, assistant_};
  OpenApi document_;
  Routes routes_;
  Metrics metrics_;
  SignIns sign_ins_;
};

}  // namespace

int status_for(Errc code) {
  switch (code) {
    case Errc::usage:
    case Errc::engine_unsupported:
    case Errc::rejected: return 400;
    case Errc::refused:
    case Errc::budget_spent: return 403;
    case Errc::not_found: return 404;
    case Errc::confirmation_required:
    case Errc::cancelled: return 409;
    case Errc::too_large: return 413;
    case Errc::busy: return 429;
    // The fault lies with what the request named, and not with this server.
    case Errc::database_unreachable:
    case Errc::model_unreachable:
    case Errc::timeout: return 424;
    case Errc::storage: return 500;
  }
  return 500;
}

Result<> serve(app::App& app, app::Assistant& assistant, const ServerOptions& options, const std::stop_token& stop,
               const std::function<void(const Ready&)>& on_ready) {
  if (options.port < 0 || options.port > UINT16_MAX) return fail(Errc::usage, "a port is a number up to 65535");
  const bool has_tls = !options.certificate_file.empty() || !options.key_file.empty();
  if (!system::is_loopback(options.address) && !has_tls && !options.behind_tls_proxy) {
    return fail(Errc::usage, "off loopback the token needs TLS: give --tls-cert and --tls-key, or --behind-tls-proxy");
  }
  const TlsContext tls = has_tls ? TRY(load_certificate(options.certificate_file, options.key_file)) : nullptr;
  app::Tokens tokens(app.home);
  TRY(tokens.load_own());
  Listener listener = TRY(Listener::bind(options.address, options.port));
  Api api(app, assistant, tokens, options);
  app.start_housekeeping();
  const bool is_ipv6 = options.address.find(':') != std::string::npos;
  const std::string url = fmt::format("http{}://{}:{}", has_tls ? "s" : "",
                                      is_ipv6 ? "[" + options.address + "]" : options.address, listener.port());
  on_ready({url, [&] { return studio_url(options, url, listener.port()) + "/#code=" + api.new_sign_in_code(); }});
  listener.serve(tls, [&](Exchange& exchange) { api.handle(exchange); }, stop);
  return {};
}

}  // namespace querent::http
