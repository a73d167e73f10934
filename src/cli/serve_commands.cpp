#include "app/tokens.h"
#include "cli/assistant_commands.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "http/server.h"
#include "mcp/stdio.h"

namespace querent::cli {
namespace {

struct Arguments {
  http::ServerOptions server;
  app::AssistantOptions model;
  std::string token_name;
};

/// The app for a process that others talk to, with the command line's database as the default connection.
Result<app::App*> open_for_others(Context& context) {
  app::App* app = TRY(context.app(app::Audience::api));
  if (context.names_a_database()) TRY(context.database(app::kDefaultConnection));
  return app;
}

Status serve_http(Context& context, const Arguments& arguments) {
  app::App* app = TRY(open_for_others(context));
  const auto assistant = TRY(app::Assistant::open(app->home, arguments.model));
  TRY(http::serve(*app, *assistant, arguments.server, interruption(), [&](const http::Ready& ready) {
    const bool is_given = !system::environment("QUERENT_TOKEN").empty();
    tell(fmt::format("Serving on {}. The token is in {}.", ready.url,
                     is_given ? "QUERENT_TOKEN" : app::Tokens(app->home).own_file().string()));
    const std::string link = ready.new_link();
    tell("This link opens the studio and signs one browser in, within the hour:\n  " + link);
    if (context.json) std::ignore = print_json(json::object{{"url", ready.url}, {"signInUrl", link}});
  }));
  return 0;
}

Status serve_mcp(Context& context, const Arguments& arguments) {
  app::App* app = TRY(open_for_others(context));
  const auto assistant = TRY(app::Assistant::open(app->home, arguments.model));
  app->start_housekeeping();
  mcp::Tools tools(*app, *assistant);
  mcp::serve_stdio(tools, {.actor = "mcp:" + Context::caller().actor.substr(4), .stop = interruption()});
  return 0;
}

Status add_token(Context& context, const Arguments& arguments) {
  const std::string token = TRY(app::Tokens(TRY(context.app())->home).add(arguments.token_name));
  TRY(context.json ? print_json(json::object{{"name", arguments.token_name}, {"token", token}}) : print(token + "\n"));
  if (!context.json) tell("Keep it: it cannot be shown again.");
  return 0;
}

Status list_tokens(Context& context, const Arguments& /*arguments*/) {
  const json::array tokens = TRY(TRY(context.app())->home.store->tokens());
  TRY(context.json ? print_json(json::object{{"tokens", tokens}}) : print_table(tokens, {"name", "time"}));
  return 0;
}

Status revoke_token(Context& context, const Arguments& arguments) {
  TRY(TRY(context.app())->home.store->remove_token(arguments.token_name));
  if (context.json) TRY(print_json(json::object{{"revoked", arguments.token_name}}));
  return 0;
}

}  // namespace

void add_serve_commands(Commands& commands) {
  const auto arguments = std::make_shared<Arguments>();
  const auto with_arguments = [arguments](auto run) {
    return [=](Context& context) { return run(context, *arguments); };
  };
  http::ServerOptions& server = arguments->server;
  std::vector<Option> options = model_options(arguments->model);
  commands.push_back({"mcp", "Serve the MCP tools on stdin and stdout", options, with_arguments(serve_mcp)});
  options.insert(options.begin(),
                 {{"--port", "The port to listen on (default: 7432)", &server.port},
                  {"--listen", "An address other than loopback, which needs TLS", &server.address},
                  {"--tls-cert", "The server's certificate chain, in PEM", &server.certificate_file},
                  {"--tls-key", "Its key", &server.key_file},
                  {"--behind-tls-proxy", "A proxy in front ends TLS", &server.behind_tls_proxy},
                  {"--host-name", "A name that clients reach it by; may be repeated", &server.host_names}});
  commands.push_back({"serve", "Serve the studio, the HTTP API and MCP", options, with_arguments(serve_http)});

  const Option name{"NAME", "The token's name, which is its actor in the audit log", &arguments->token_name, true};
  commands.push_back({"tokens", "Make, list and revoke the server's tokens"});
  commands.push_back({"tokens add", "Make a token and print it", {name}, with_arguments(add_token), false});
  commands.push_back({"tokens list", "List the tokens' names", {}, with_arguments(list_tokens), false});
  commands.push_back({"tokens revoke", "Revoke a token, at once", {name}, with_arguments(revoke_token), false});
}

}  // namespace querent::cli
