#include "models/runtime.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <fstream>

#include "base/text.h"
#include "models/http.h"
#include "system/crypto.h"

namespace querent::models {
namespace {

constexpr Milliseconds kStartTimeout{300'000};
constexpr Milliseconds kStartPoll{20};
constexpr size_t kVocabularyBytes = 16 << 20;
constexpr size_t kQuotedOutput = 500;

fs::path tools_prefix() { return own_cache() / "tools" / "ollama"; }

std::optional<fs::path> installer() {
  for (const auto* name : {"micromamba", "mamba", "conda"}) {
    if (auto program = system::find_program(name)) return program;
  }
  return std::nullopt;
}

/// A file of this process's own in the cache, removed with it.
class ScratchFile {
 public:
  ScratchFile() {
    static std::atomic<int> count = 0;
    path_ = cache_folder("scratch").value_or("/nonexistent") / fmt::format("{}-{}", getpid(), ++count);
  }
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path_.c_str()); }

  const fs::path& path() const { return path_; }
  std::string tail() const {
    const auto text = system::read_file(path_).value_or("");
    return printable(trim(std::string_view(text).substr(text.size() - std::min(text.size(), kQuotedOutput))), true);
  }

 private:
  fs::path path_;
};

/// Runs a program to its end. A failure quotes the end of its output.
Result<> run_tool(const std::vector<std::string>& argv, std::map<std::string, std::string> environment,
                  const std::stop_token& stop) {
  const ScratchFile log;
  const int status =
      TRY(system::Child::start(argv, {.environment = std::move(environment), .output = log.path()})).wait(stop);
  if (stop.stop_requested()) return fail(Errc::cancelled, "cancelled");
  if (status != 0) return fail(Errc::model_unreachable, "{} failed: {}", argv[0], log.tail());
  return {};
}

Result<system::Child> start_server(const std::vector<std::string>& argv, std::map<std::string, std::string> environment,
                                   const std::string& health_url, const std::stop_token& stop) {
  const ScratchFile log;
  auto server = TRY(system::Child::start(argv, {.environment = std::move(environment), .output = log.path()}));
  for (const auto start = Clock::now(); !fetch_json({.url = health_url, .timeout = Milliseconds(2000)}, stop);) {
    if (!pause_for(kStartPoll, stop)) return fail(Errc::cancelled, "cancelled");
    if (!server.running() || since(start) > kStartTimeout) {
      return fail(Errc::model_unreachable, "{} did not start: {}", argv[0], log.tail());
    }
  }
  return server;
}

Result<LocalServer> serve_with_llama(const fs::path& program, const fs::path& gguf, Purpose purpose, size_t window,
                                     uint16_t port, const std::stop_token& stop) {
  std::vector<std::string> argv{program,  "--model",   gguf,     "--ctx-size",         std::to_string(window),
                                "--host", "127.0.0.1", "--port", std::to_string(port), "--no-webui"};
  if (purpose == Purpose::chat) {
    argv.insert(argv.end(), {"--parallel", "1"});
  } else {
    argv.insert(argv.end(), {"--embeddings", "--parallel", "16", "--cache-ram", "0", "--no-warmup", "--threads", "1"});
  }
  const auto root = fmt::format("http://127.0.0.1:{}", port);
  // The key keeps other accounts on this machine, and web pages, from using the server.
  Settings settings{.provider = "openai", .url = root + "/v1", .key = system::random_hex(16)};
  auto process = TRY(start_server(argv, {{"LLAMA_API_KEY", settings.key}}, root + "/health", stop));
  return LocalServer{std::move(process), std::move(settings)};
}

/// Ollama cannot read the Jinja template in a GGUF file, and recognizes only some. These two formats are told apart
/// by their special tokens.
std::string template_for(const fs::path& gguf) {
  std::string head(kVocabularyBytes, '\0');
  std::ifstream(gguf, std::ios::binary).read(head.data(), std::ssize(head));
  for (const auto& [open, opened, close] : {std::array{"<|start_of_role|>", "<|end_of_role|>", "<|end_of_text|>"},
                                            std::array{"<|im_start|>", "\n", "<|im_end|>"}}) {
    if (head.find(open) == std::string::npos) continue;
    return fmt::format(R"(TEMPLATE """{{{{ range .Messages }}}}{0}{{{{ .Role }}}}{1}{{{{ .Content }}}}{2}
{{{{ end }}}}{0}assistant{1}""")",
                       open, opened, close);
  }
  return {};
}

Result<LocalServer> serve_with_ollama(const fs::path& program, const fs::path& gguf, Purpose purpose, size_t window,
                                      uint16_t port, const std::stop_token& stop) {
  Settings settings{.provider = "ollama",
                    .model = fmt::format("querent-{:x}-{:x}", fs::hash_value(gguf), size_of(gguf)),
                    .url = fmt::format("http://127.0.0.1:{}", port),
                    .window = window};
  const std::map<std::string, std::string> environment{{"OLLAMA_HOST", settings.url},
                                                       {"OLLAMA_MODELS", TRY(cache_folder("ollama"))},
                                                       {"OLLAMA_KEEP_ALIVE", "-1"},
                                                       {"OLLAMA_NOPRUNE", "1"},
                                                       {"OLLAMA_NO_CLOUD", "1"}};
  auto process = TRY(start_server({program, "serve"}, environment, settings.url + "/api/version", stop));
  if (!fetch_json({.url = settings.url + "/api/show", .body = to_text(json::object{{"model", settings.model}})},
                  stop)) {
    const ScratchFile recipe;
    std::ofstream(recipe.path()) << "FROM " << gguf << '\n'
                                 << (purpose == Purpose::chat ? template_for(gguf) : "PARAMETER num_thread 1");
    TRY(run_tool({program, "create", settings.model, "--file", recipe.path()}, environment, stop));
  }
  return LocalServer{std::move(process), std::move(settings)};
}

}  // namespace

std::optional<Runtime> installed_runtime() {
  if (auto program = system::find_program("ollama")) return Runtime{true, std::move(*program)};
  if (auto program = system::find_program("llama-server")) return Runtime{false, std::move(*program)};
  if (is_present(tools_prefix() / "installed")) return Runtime{true, tools_prefix() / "bin" / "ollama"};
  return std::nullopt;
}

Result<> require_runtime_or_installer() {
  if (installed_runtime() || installer()) return {};
  return fail(Errc::model_unreachable,
              "a local model needs Ollama or llama.cpp's llama-server on PATH. Install one, as with "
              "`brew install ollama` or `conda install -c conda-forge ollama`, or name a server with --model-url");
}

Result<Runtime> obtain_runtime(const Notify& notify, const std::stop_token& stop) {
  TRY(require_runtime_or_installer());
  if (auto runtime = installed_runtime()) return std::move(*runtime);
  const auto prefix = tools_prefix();
  const auto lock = TRY(lock_file(prefix.string() + ".lock", stop));
  if (auto installed_meanwhile = installed_runtime()) return std::move(*installed_meanwhile);
  notify({fmt::format("Installing Ollama from conda-forge into {}, once", prefix.string())});
  std::error_code ignored;
  fs::remove_all(prefix, ignored);
  TRY(run_tool({installer().value_or("conda"), "create", "--yes", "--prefix", prefix, "--override-channels",
                "--channel", "conda-forge", "ollama=*=cpu*"},
               {}, stop));
  std::ofstream(prefix / "installed").flush();
  return Runtime{true, prefix / "bin" / "ollama"};
}

Result<LocalServer> serve(const Runtime& runtime, const fs::path& gguf, Purpose purpose, size_t window,
                          const std::stop_token& stop) {
  const uint16_t port = TRY(system::free_loopback_port());
  return runtime.is_ollama ? serve_with_ollama(runtime.program, gguf, purpose, window, port, stop)
                           : serve_with_llama(runtime.program, gguf, purpose, window, port, stop);
}

}  // namespace querent::models
