#include "models/convert.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "models/gguf.h"

namespace querent::models {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

/// How a tensor's name ends, before ".weight" or ".bias", and llama.cpp's name for it. The first match counts.
constexpr auto kTensorNames = std::to_array<Renaming>({
    {"embed_tokens", "token_embd"},
    {"model.norm", "output_norm"},
    {"lm_head", "output"},
    {"input_layernorm", "attn_norm"},
    {"post_attention_layernorm", "ffn_norm"},
    {"q_proj", "attn_q"},
    {"k_proj", "attn_k"},
    {"v_proj", "attn_v"},
    {"o_proj", "attn_output"},
    {"gate_proj", "ffn_gate"},
    {"up_proj", "ffn_up"},
    {"down_proj", "ffn_down"},
    {"word_embeddings", "token_embd"},
    {"position_embeddings", "position_embd"},
    {"token_type_embeddings", "token_types"},
    {"embeddings.LayerNorm", "token_embd_norm"},
    {"self.query", "attn_q"},
    {"self.key", "attn_k"},
    {"self.value", "attn_v"},
    {"attention.output.dense", "attn_output"},
    {"attention.output.LayerNorm", "attn_output_norm"},
    {"intermediate.dense", "ffn_up"},
    {"output.dense", "ffn_down"},
    {"output.LayerNorm", "layer_output_norm"},
});

constexpr auto kCounts = std::to_array<Renaming>({
    {"num_hidden_layers", "block_count"},
    {"max_position_embeddings", "context_length"},
    {"hidden_size", "embedding_length"},
    {"intermediate_size", "feed_forward_length"},
    {"num_attention_heads", "attention.head_count"},
    {"num_key_value_heads", "attention.head_count_kv"},
});

constexpr auto kFactors = std::to_array<Renaming>({
    {"rope_theta", "rope.freq_base"},
    {"rms_norm_eps", "attention.layer_norm_rms_epsilon"},
    {"layer_norm_eps", "attention.layer_norm_epsilon"},
    {"attention_multiplier", "attention.scale"},
    {"embedding_multiplier", "embedding_scale"},
    {"residual_multiplier", "residual_scale"},
    {"logits_scaling", "logit_scale"},
});

/// Ollama and llama.cpp know BERT's marks by different names, one of them misspelt.
constexpr auto kBertMarks = std::to_array<Renaming>({
    {"[CLS]", "bos"},
    {"[CLS]", "cls"},
    {"[SEP]", "eos"},
    {"[SEP]", "seperator"},
    {"[UNK]", "unknown"},
});

enum TokenType : int32_t { kNormal = 1, kControl = 3 };
constexpr uint64_t kWideLayer = 2048;
constexpr uint32_t kMeanPooling = 1;
constexpr uint64_t kMaxHeaderBytes = 64 << 20;

uint32_t whole(const json::value& value) {
  return static_cast<uint32_t>(std::clamp(number_of(value).value_or(0), 0.0, 1e7));
}

Result<json::value> read_json(const fs::path& file) { return parse_json(TRY(system::read_file(file))); }

Result<std::string> read_range(const fs::path& file, uint64_t offset, uint64_t size) {
  if (size > size_of(file)) return fail(Errc::storage, "{} is damaged", file.string());
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary)
           .seekg(static_cast<int64_t>(offset))
           .read(bytes.data(), std::ssize(bytes))) {
    return fail(Errc::storage, "{} is damaged", file.string());
  }
  return bytes;
}

void describe_network(const json::value& config, const std::string& family, GgufWriter& out) {
  out.set("general.architecture", family);
  for (const auto& [from, to] : kCounts) {
    if (member(config, from).is_number()) out.set(fmt::format("{}.{}", family, to), whole(member(config, from)));
  }
  for (const auto& [from, to] : kFactors) {
    if (const auto factor = number_of(member(config, from))) {
      out.set(fmt::format("{}.{}", family, to), static_cast<float>(*factor));
    }
  }
  if (family != "bert") return;
  out.set_flag("bert.attention.causal", false);
  out.set("bert.pooling_type", kMeanPooling);
  out.set("tokenizer.ggml.token_type_count", whole(member(config, "type_vocab_size")));
}

/// WordPiece marks the pieces that continue a word; llama.cpp marks those that start one.
std::string word_piece(std::string_view token) {
  return token.starts_with("##") ? std::string(token.substr(2)) : "▁" + std::string(token);
}

void describe_vocabulary(const json::value& config, const json::value& tokenizer, bool bert, GgufWriter& out) {
  std::vector<std::string> tokens(whole(member(config, "vocab_size")));
  std::vector<int32_t> types(tokens.size(), kNormal);
  const auto place = [&](uint32_t id, std::string token, TokenType type) {
    if (id < tokens.size()) std::tie(tokens[id], types[id]) = std::pair(std::move(token), type);
  };
  if (const auto* vocabulary = member(member(tokenizer, "model"), "vocab").if_object()) {
    for (const auto& [token, id] : *vocabulary)
      place(whole(id), bert ? word_piece(token) : std::string(token), kNormal);
  }
  for (const auto& added : items_of(member(tokenizer, "added_tokens"))) {
    place(whole(member(added, "id")), std::string(text_of(member(added, "content"))), kControl);
  }
  for (const auto& [mark, role] : kBertMarks) {
    const auto& id = member(member(member(tokenizer, "model"), "vocab"), mark);
    if (bert && id.is_number()) out.set(fmt::format("tokenizer.ggml.{}_token_id", role), whole(id));
  }
  out.set("tokenizer.ggml.model", bert ? "bert" : "gpt2");
  out.set("tokenizer.ggml.tokens", tokens);
  out.set("tokenizer.ggml.token_type", types);
}

Result<> describe_chat_tokenizer(const fs::path& folder, const json::value& config, const json::value& tokenizer,
                                 GgufWriter& out) {
  std::vector<std::string> merges;
  for (const auto& merge : items_of(member(member(tokenizer, "model"), "merges"))) {
    const auto& pair = items_of(merge);
    merges.push_back(pair.size() == 2 ? fmt::format("{} {}", text_of(pair[0]), text_of(pair[1]))
                                      : std::string(text_of(merge)));
  }
  const auto splitting = to_text(member(tokenizer, "pre_tokenizer"));
  if (splitting.find("ByteLevel") == std::string::npos || splitting.find("Split") != std::string::npos) {
    return fail(Errc::usage, "its tokenizer is of a kind that cannot be converted here; name a GGUF repository");
  }
  out.set("tokenizer.ggml.pre", splitting.find("Digits") != std::string::npos ? "smollm" : "gpt-2");
  out.set("tokenizer.ggml.merges", merges);
  out.set("tokenizer.ggml.bos_token_id", whole(member(config, "bos_token_id")));
  out.set("tokenizer.ggml.eos_token_id", whole(member(config, "eos_token_id")));
  out.set_flag("tokenizer.ggml.add_bos_token", false);
  const auto settings = TRY(read_json(folder / "tokenizer_config.json"));
  out.set("tokenizer.chat_template", text_of(member(settings, "chat_template")));
  return {};
}

/// Empty for a tensor that inference does not use.
std::string tensor_name(std::string_view name) {
  const auto stem = name.substr(0, name.rfind('.'));
  const auto* known = std::ranges::find_if(kTensorNames, [&](const auto& pair) { return stem.ends_with(pair.first); });
  if (known == kTensorNames.end()) return {};
  std::string layer;
  for (const auto part : split(stem, '.')) {
    if (parse_number<int>(part)) layer = fmt::format("blk.{}.", part);
  }
  return fmt::format("{}{}{}", layer, known->second, name.substr(stem.size()));
}

/// Rotary pairs are the two halves of a head in Transformers, and neighbours in llama.cpp.
std::string interleave_heads(const std::string& bytes, size_t rows, size_t head_rows) {
  const size_t width = bytes.size() / rows;
  std::string result;
  result.reserve(bytes.size());
  for (size_t row = 0; row < rows; ++row) {
    const size_t within = row % head_rows;
    result.append(bytes, (row - within + within / 2 + within % 2 * (head_rows / 2)) * width, width);
  }
  return result;
}

/// Narrow layers and the vocabulary lose too much at four bits.
ElementType type_for(std::string_view name, const std::vector<uint64_t>& shape) {
  if (shape.size() == 1) return ElementType::f32;
  if (shape.back() % kBlockWeights != 0) return ElementType::bf16;
  return name.starts_with("blk.") && shape.back() >= kWideLayer ? ElementType::q4_0 : ElementType::q8_0;
}

Result<> add_tensors(const fs::path& file, size_t head_rows, GgufWriter& out) {
  uint64_t header_size = 0;
  TRY(read_range(file, 0, sizeof header_size)).copy(reinterpret_cast<char*>(&header_size), sizeof header_size);
  const auto header =
      TRY(parse_json(TRY(read_range(file, sizeof header_size, std::min(header_size, kMaxHeaderBytes)))));
  if (!header.is_object()) return fail(Errc::storage, "{} is damaged", file.string());
  for (const auto& [original, about] : header.as_object()) {
    const auto name = tensor_name(original);
    const auto& range = items_of(member(about, "data_offsets"));
    std::vector<uint64_t> shape;
    for (const auto& size : items_of(member(about, "shape"))) shape.push_back(whole(size));
    if (name.empty() || shape.empty() || range.size() != 2) continue;

    const auto stored = text_of(member(about, "dtype"));
    if (stored != "F32" && stored != "BF16") return fail(Errc::usage, "{} weights cannot be converted here", stored);
    const bool is_bf16 = stored == "BF16";
    const bool rotary = original.ends_with("q_proj.weight") || original.ends_with("k_proj.weight");
    if (rotary && (shape[0] == 0 || head_rows == 0 || shape[0] % head_rows != 0)) {
      return fail(Errc::storage, "{} does not match its configuration", file.string());
    }
    const auto begin = static_cast<uint64_t>(number_of(range[0]).value_or(0));
    const auto end = static_cast<uint64_t>(number_of(range[1]).value_or(0));
    const auto type = is_bf16 ? type_for(name, shape) : ElementType::f32;
    out.add_tensor(name, shape, type, [=, rows = shape[0]]() -> Result<std::string> {
      auto bytes = TRY(read_range(file, sizeof header_size + header_size + begin, end - begin));
      if (rotary) bytes = interleave_heads(bytes, rows, head_rows);
      return is_bf16 ? recode(bytes, type) : std::move(bytes);
    });
  }
  return {};
}

}  // namespace

bool is_conversion_input(std::string_view file_name) {
  return file_name == "config.json" || file_name == "tokenizer.json" || file_name == "tokenizer_config.json" ||
         (file_name.starts_with("model") && file_name.ends_with(".safetensors"));
}

Result<> convert_to_gguf(const fs::path& folder, const fs::path& output, const std::stop_token& stop) {
  const auto config = TRY(read_json(folder / "config.json"));
  const std::string family(text_of(member(config, "model_type")));
  if ((family != "granite" && family != "llama" && family != "bert") || !member(config, "rope_scaling").is_null()) {
    return fail(Errc::usage, "this '{}' model cannot be converted here; name a GGUF repository or file", family);
  }
  const auto tokenizer = TRY(read_json(folder / "tokenizer.json"));
  GgufWriter out;
  describe_network(config, family, out);
  describe_vocabulary(config, tokenizer, family == "bert", out);
  if (family != "bert") TRY(describe_chat_tokenizer(folder, config, tokenizer, out));

  const size_t head_rows =
      whole(member(config, "hidden_size")) / std::max(whole(member(config, "num_attention_heads")), 1U);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".safetensors") TRY(add_tensors(entry.path(), head_rows, out));
  }
  return out.write(output, stop);
}

}  // namespace querent::models
