#pragma once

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

/// Ollama or llama.cpp's server from PATH, or else the Ollama in our tools folder.
std::optional<Runtime> installed_runtime();

/// Fails, naming the command to run, where there is neither a runtime nor a way to install one.
Result<> require_runtime_or_installer();

/// Where there is none, installs Ollama through the user's micromamba, mamba or conda. It picks the CPU's vector
/// instructions when it starts, which conda-forge's llama.cpp does not.
Result<Runtime> obtain_runtime(const Notify& notify, const std::stop_token& stop);

/// An embedding model gets one thread: its steps are so short that on a busy machine threads mostly wait for each
/// other.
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
