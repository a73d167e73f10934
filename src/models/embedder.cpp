#include "models/embedder.h"

#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <numeric>
#include <span>
#include <unordered_map>

#include "base/text.h"
#include "models/http.h"
#include "models/runtime.h"
#include "models/weights.h"

namespace querent::models {
namespace {

constexpr size_t kWindow = 8192;
/// No text has more tokens than bytes, and such models read 512.
constexpr size_t kMaxTextBytes = 500;
constexpr size_t kBatch = 128;
constexpr size_t kReportFrom = 1000;
constexpr uint64_t kMaxCacheBytes = 256 << 20;
constexpr Milliseconds kRetryAfter{600'000};
constexpr Milliseconds kBatchTimeout{120'000};

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// A file of records, each a hash, a count and that many floats.
class VectorFile {
 public:
  explicit VectorFile(std::string_view model)
      : path_(cache_folder("vectors").value_or("/nonexistent") / fmt::format("{:016x}", hash_of(model))) {
    const auto bytes = size_of(path_) < kMaxCacheBytes ? system::read_file(path_).value_or("") : "";
    size_t at = 0;
    for (Head head{}; at + sizeof head <= bytes.size();) {
      std::memcpy(&head, &bytes[at], sizeof head);
      if (head.count == 0 || head.count > (bytes.size() - at - sizeof head) / sizeof(float)) break;
      auto& vector = vectors_[head.hash] = Embedding(head.count);
      std::memcpy(vector.data(), &bytes[at + sizeof head], head.count * sizeof(float));
      at += sizeof head + head.count * sizeof(float);
    }
    if (at != size_of(path_)) std::remove(path_.c_str());
  }

  const Embedding* find(std::string_view text) const {
    const auto found = vectors_.find(hash_of(text));
    return found == vectors_.end() ? nullptr : &found->second;
  }

  void add(std::string_view text, const Embedding& vector) {
    const Head head{hash_of(text), vector.size()};
    std::string record(reinterpret_cast<const char*>(&head), sizeof head);
    record.append(reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float));
    // One write for each record, so that two processes never mix theirs.
    std::ofstream(path_, std::ios::binary | std::ios::app) << record;
    vectors_[head.hash] = vector;
  }

 private:
  struct Head {
    uint64_t hash;
    uint64_t count;
  };

  fs::path path_;
  std::unordered_map<uint64_t, Embedding> vectors_;
};

Embedding unit_vector(const json::array& numbers) {
  Embedding vector;
  for (const auto& number : numbers) vector.push_back(static_cast<float>(number_of(number).value_or(0)));
  const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 1e-12F));
  for (float& part : vector) part /= length;
  return vector;
}

}  // namespace

class Embedder::State {
 public:
  explicit State(std::string model) : model_(std::move(model)) {}

  Result<std::vector<Embedding>> embed(const std::vector<std::string>& texts, bool keep, const Notify& notify,
                                       const std::stop_token& stop) {
    const std::lock_guard lock(mutex_);
    if (failure_ && since(failed_at_) < kRetryAfter) return fail(*failure_);
    auto vectors = look_up_or_compute(texts, keep, notify, stop);
    if (!vectors && !stop.stop_requested()) {
      failure_ = vectors.error();
      failed_at_ = Clock::now();
      notify({fmt::format("Ranking tables by their words alone, without {}: {}", model_, failure_->message)});
    }
    return vectors;
  }

 private:
  Result<std::vector<Embedding>> look_up_or_compute(const std::vector<std::string>& texts, bool keep,
                                                    const Notify& notify, const std::stop_token& stop) {
    if (!kept_) kept_.emplace(model_);
    std::vector<Embedding> vectors(texts.size());
    std::vector<size_t> missing;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (const auto* known = kept_->find(texts[i])) {
        vectors[i] = *known;
      } else {
        missing.push_back(i);
      }
    }
    if (missing.empty()) return vectors;
    TRY(start(notify, stop));
    if (missing.size() >= kReportFrom) notify({"Indexing the schema by meaning, once"});
    for (size_t first = 0; first < missing.size(); first += kBatch) {
      const auto batch = std::span(missing).subspan(first, std::min(kBatch, missing.size() - first));
      auto computed = TRY(
          compute(json_array(batch, [&](size_t i) { return json::string(shorten(texts[i], kMaxTextBytes)); }), stop));
      for (size_t i = 0; i < batch.size(); ++i) {
        if (keep) kept_->add(texts[batch[i]], computed[i]);
        vectors[batch[i]] = std::move(computed[i]);
      }
    }
    return vectors;
  }

  Result<> start(const Notify& notify, const std::stop_token& stop) {
    if (server_ && server_->process.running()) return {};
    const auto weights = TRY(Weights::locate(model_, stop));
    const auto runtime = TRY(obtain_runtime(notify, stop));
    server_ = TRY(serve(runtime, TRY(weights.fetch(notify, stop)), Purpose::embedding, kWindow, stop));
    return {};
  }

  Result<std::vector<Embedding>> compute(const json::array& texts, const std::stop_token& stop) const {
    const auto& settings = server_->settings;
    const auto reply = TRY(fetch_json({.url = origin_of(settings.url) + "/v1/embeddings",
                                       .headers = {"Authorization: Bearer " + settings.key},
                                       .body = to_text(json::object{{"model", settings.model}, {"input", texts}}),
                                       .timeout = kBatchTimeout},
                                      stop));
    std::vector<Embedding> vectors;
    for (const auto& item : items_of(member(reply, "data")))
      vectors.push_back(unit_vector(items_of(member(item, "embedding"))));
    if (vectors.size() != texts.size()) return fail(Errc::model_unreachable, "the runtime returned too few vectors");
    return vectors;
  }

  std::string model_;
  std::mutex mutex_;
  std::optional<VectorFile> kept_;
  std::optional<LocalServer> server_;
  std::optional<Error> failure_;
  Clock::time_point failed_at_;
};

Embedder::Embedder(std::string model) : state_(std::make_unique<State>(std::move(model))) {}
Embedder::~Embedder() = default;

Result<std::vector<Embedding>> Embedder::embed(const std::vector<std::string>& texts, bool keep, const Notify& notify,
                                               const std::stop_token& stop) {
  return state_->embed(texts, keep, notify, stop);
}

}  // namespace querent::models
