#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/result.h"

namespace querent::models {

inline constexpr std::string_view kDefaultEmbeddingModel = "sentence-transformers/all-MiniLM-L6-v2";

/// Of length 1.
using Embedding = std::vector<float>;

/// A small local model that turns texts into vectors. It is fetched and started on first need, and after a failure
/// it fails at once for ten minutes. Safe to use from several threads.
class Embedder {
 public:
  explicit Embedder(std::string model);
  ~Embedder();

  /// With `keep`, the vectors are also cached on disk by their text's hash.
  Result<std::vector<Embedding>> embed(const std::vector<std::string>& texts, bool keep, const Notify& notify,
                                       const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace querent::models
