#include "models/hub.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/text.h"
#include "models/http.h"

namespace querent::models {
namespace {

constexpr Milliseconds kListTimeout{10'000};
constexpr int kDownloadAttempts = 4;
constexpr size_t kSha256Digits = 64;

fs::path hub_cache() {
  return environment("HF_HUB_CACHE", environment("HF_HOME", own_cache().parent_path() / "huggingface") + "/hub");
}

std::string folder_name(std::string id) { return "models--" + id.replace(id.find('/'), 1, "--"); }

HttpRequest hub_request(const std::string& path, Milliseconds timeout) {
  auto endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  HttpRequest request{.url = endpoint + path, .timeout = timeout, .follow_redirects = true};
  if (const auto token = environment("HF_TOKEN"); !token.empty()) {
    request.headers.push_back(fmt::format("Authorization: Bearer {}", trim(token)));
  }
  return request;
}

/// Whatever the hub names becomes part of a path here.
bool is_plain_name(std::string_view text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !text.empty() && text.front() != '.' && std::ranges::all_of(text, plain);
}

bool is_intact(const fs::path& path, const HubFile& file) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> digest(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool large = file.hash.size() == kSha256Digits;
  EVP_DigestInit(digest.get(), large ? EVP_sha256() : EVP_sha1());
  std::string buffer = large ? "" : fmt::format("blob {}{}", file.size, '\0');
  EVP_DigestUpdate(digest.get(), buffer.data(), buffer.size());
  buffer.resize(1 << 20);
  for (std::ifstream in(path, std::ios::binary); in;) {
    EVP_DigestUpdate(digest.get(), buffer.data(), in.read(buffer.data(), std::ssize(buffer)).gcount());
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned length = 0;
  EVP_DigestFinal(digest.get(), sum.data(), &length);
  std::string hash;
  for (unsigned i = 0; i < length; ++i) hash += fmt::format("{:02x}", sum.at(i));
  return hash == file.hash;
}

/// One request for what `partial` still lacks.
Result<> continue_download(const std::string& url_path, const HubFile& file, const fs::path& partial,
                           const std::function<void(uint64_t)>& advance, const std::stop_token& stop) {
  uint64_t have = size_of(partial);
  auto request = hub_request(url_path, Milliseconds(0));
  if (have > 0) request.headers.push_back(fmt::format("Range: bytes={}-", have));
  std::ofstream out;
  const auto keep = [&](long status, std::string_view piece) {
    if (!out.is_open()) {
      if (status != 206) have = 0;
      out.open(partial, std::ios::binary | (have > 0 ? std::ios::app : std::ios::trunc));
    }
    advance(have += piece.size());
    return (out << piece).good() && have <= file.size;
  };
  const auto response = TRY(send(request, keep, stop));
  if (!response.ok()) return fail(Errc::not_found, "the hub answered HTTP {} for {}", response.status, file.name);
  if (!out.flush()) return fail(Errc::storage, "cannot write {}; is the disk full?", partial.string());
  return {};
}

Result<> fetch_blob(const HubRepository& repository, const HubFile& file, const fs::path& blob,
                    const std::function<void(uint64_t)>& advance, const std::stop_token& stop) {
  const auto lock = TRY(lock_file(hub_cache() / ".locks" / folder_name(repository.id) / (file.hash + ".lock"), stop));
  if (size_of(blob) == file.size) return {};
  const fs::path partial = blob.string() + ".incomplete";
  const auto path = fmt::format("/{}/resolve/{}/{}", repository.id, repository.commit, file.name);
  for (int attempt = 0; attempt < kDownloadAttempts && size_of(partial) < file.size; ++attempt) {
    TRY(continue_download(path, file, partial, advance, stop));
  }
  if (size_of(partial) < file.size) {
    return fail(Errc::model_unreachable, "the download of {} keeps breaking off; run again to go on", file.name);
  }
  if (!is_intact(partial, file)) {
    std::remove(partial.c_str());
    return fail(Errc::model_unreachable, "{} does not match its checksum and was discarded", file.name);
  }
  return move_file(partial, blob);
}

}  // namespace

bool is_repository_id(std::string_view text) {
  const auto parts = split(text, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, is_plain_name);
}

fs::path cached_snapshot(const std::string& id) {
  const auto folder = hub_cache() / folder_name(id);
  const auto commit = system::read_file(folder / "refs" / "main");
  return commit ? folder / "snapshots" / trim(*commit) : fs::path();
}

Result<HubRepository> list_repository(const std::string& id, const std::stop_token& stop) {
  if (environment("HF_HUB_OFFLINE", "0") != "0") return fail(Errc::model_unreachable, "HF_HUB_OFFLINE is set");
  const auto about = TRY(fetch_json(hub_request("/api/models/" + id + "/revision/main", kListTimeout), stop));
  HubRepository repository{.id = id, .commit = std::string(text_of(member(about, "sha")))};
  if (!is_plain_name(repository.commit)) return fail(Errc::model_unreachable, "the hub named no commit");
  const auto tree = TRY(fetch_json(hub_request("/api/models/" + id + "/tree/main", kListTimeout), stop));
  for (const auto& entry : items_of(tree)) {
    const auto& blob = member(entry, "lfs").is_object() ? member(entry, "lfs") : entry;
    HubFile file{.name = std::string(text_of(member(entry, "path"))),
                 .hash = std::string(text_of(member(blob, "oid"))),
                 .size = static_cast<uint64_t>(std::clamp(number_of(member(blob, "size")).value_or(0), 0.0, 1e15))};
    if (file.size > 0 && is_plain_name(file.name) && is_plain_name(file.hash))
      repository.files.push_back(std::move(file));
  }
  return repository;
}

Result<fs::path> download(const HubRepository& repository, const Notify& notify, const std::stop_token& stop) {
  const auto folder = hub_cache() / folder_name(repository.id);
  auto snapshot = folder / "snapshots" / repository.commit;
  for (const auto& needed : {folder / "blobs", folder / "refs", snapshot}) TRY(make_folder(needed));

  Progress progress{.message = "Downloading " + repository.id};
  for (const auto& file : repository.files) progress.total += file.size;
  uint64_t before = 0;
  const auto advance = [&](uint64_t bytes) {
    const uint64_t done = before + bytes;
    if (done != progress.total && done - progress.done < progress.total / 100) return;
    progress.done = done;
    notify(progress);
  };
  for (const auto& file : repository.files) {
    TRY(fetch_blob(repository, file, folder / "blobs" / file.hash, advance, stop));
    std::error_code already_there;
    fs::create_symlink("../../blobs/" + file.hash, snapshot / file.name, already_there);
    before += file.size;
  }
  std::ofstream(folder / "refs" / "main") << repository.commit;
  return snapshot;
}

}  // namespace querent::models
