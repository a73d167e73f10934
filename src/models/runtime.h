#pragma once

#include <map>
#include <optional>

#include "models/cache.h"
#include "models/model.h"
#include "system/process.h"

namespace querent::models {

/// The program that runs local models.
struct Runtime {
  bool is_ollama = false;
  fs::path program;
};

/// llama.cpp's server from PATH or from our tools folder, or else Ollama from PATH.
std::optional<Runtime> installed_runtime();

/// Where there is none, installs llama.cpp through the user's micromamba, mamba or conda.
Result<Runtime> obtain_runtime(const Notify& notify, const std::stop_token& stop);

/// Runs a program to its end. A failure quotes the end of its output.
Result<> run_tool(const std::vector<std::string>& argv, std::map<std::string, std::string> environment,
                  const std::stop_token& stop);

enum class Purpose { chat, embedding };

/// One model served on loopback for as long as this lives.
struct LocalServer {
  system::Child process;
  /// How to reach it.
  Settings settings;
};

Result<LocalServer> serve(const Runtime& runtime, const fs::path& gguf, Purpose purpose, size_t window,
                          const std::stop_token& stop);

}  // namespace querent::models
