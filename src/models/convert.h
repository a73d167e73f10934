#pragma once

#include "models/cache.h"

namespace querent::models {

/// Whether `convert_to_gguf` reads a repository's file of this name.
bool is_conversion_input(std::string_view file_name);

/// Repacks and quantizes a folder of safetensors weights for llama.cpp. It knows Granite, SmolLM and BERT models:
/// llama.cpp's own converter needs Python and PyTorch, and Ollama's does not know Granite.
Result<> convert_to_gguf(const fs::path& folder, const fs::path& output, const std::stop_token& stop);

}  // namespace querent::models
