#include "models/weights.h"

#include <algorithm>

#include "base/text.h"
#include "models/convert.h"

namespace querent::models {
namespace {

std::string repository_of(const std::string& name) { return name.substr(0, name.find(':')); }

bool is_wanted_gguf(const std::string& name, std::string_view file) {
  const size_t colon = name.find(':');
  return lower(file).ends_with((colon == std::string::npos ? "q4_k_m" : lower(name.substr(colon + 1))) + ".gguf");
}

fs::path converted_file(std::string name) {
  std::error_code ignored;
  if (is_present(name)) name = fs::canonical(name, ignored);
  std::ranges::replace(name, '/', '-');
  return own_cache() / "models" / (name + ".gguf");
}

Result<fs::path> convert(const fs::path& folder, const std::string& name, const Notify& notify,
                         const std::stop_token& stop) {
  auto target = converted_file(name);
  const auto lock = TRY(lock_file(target.string() + ".lock", stop));
  if (is_present(target)) return target;
  notify({fmt::format("Converting {} for the local runtime, once", name)});
  const fs::path partial = target.string() + ".incomplete";
  auto done = convert_to_gguf(folder, partial, stop).and_then([&] { return move_file(partial, target); });
  std::remove(partial.c_str());
  TRY(std::move(done));
  return target;
}

}  // namespace

std::optional<Weights> Weights::at_hand(const std::string& name) {
  Weights weights(name);
  if (is_present(converted_file(name))) {
    weights.path_ = converted_file(name);
  } else if (is_present(name)) {
    weights.path_ = name;
  } else if (is_repository_id(repository_of(name))) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(cached_snapshot(repository_of(name)), ignored)) {
      if (is_wanted_gguf(name, entry.path().filename().string())) weights.path_ = entry.path();
    }
  }
  return weights.path_.empty() ? std::nullopt : std::optional(std::move(weights));
}

Result<Weights> Weights::locate(const std::string& name, const std::stop_token& stop) {
  if (auto ready = at_hand(name)) return std::move(*ready);
  const auto id = repository_of(name);
  if (!is_repository_id(id)) return fail(Errc::usage, "'{}' is neither a file nor a hub repository (owner/name)", name);
  Weights weights(name);
  auto listed = list_repository(id, stop);
  if (!listed) {
    weights.path_ = cached_snapshot(id);
    if (!weights.path_.empty() && is_present(weights.path_ / "config.json")) return weights;
    return fail(listed.error());
  }
  auto& files = listed->files;
  const auto gguf = std::ranges::find_if(files, [&](const HubFile& file) { return is_wanted_gguf(name, file.name); });
  if (gguf != files.end()) {
    files = {*gguf};
  } else if (std::ranges::any_of(files, [](const HubFile& file) { return file.name.ends_with(".safetensors"); })) {
    std::erase_if(files, [](const HubFile& file) { return !is_conversion_input(file.name); });
  } else {
    return fail(Errc::usage, "it has no Q4_K_M GGUF file and no safetensors; name a file's ending, as in {}:Q8_0", id);
  }
  weights.download_ = std::move(*listed);
  return weights;
}

Result<fs::path> Weights::fetch(const Notify& notify, const std::stop_token& stop) const {
  auto path = path_;
  if (path.empty()) {
    path = TRY(download(download_, notify, stop));
    if (download_.files.size() == 1) path /= download_.files.front().name;
  }
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return convert(path, name_, notify, stop);
  return fs::absolute(path, ignored);
}

}  // namespace querent::models
