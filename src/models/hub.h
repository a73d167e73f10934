#pragma once

#include <string>
#include <vector>

#include "base/messages.h"
#include "models/cache.h"

/// Hugging Face's hub and its cache, laid out as its own clients do, so that a download is shared with them.
namespace querent::models {

struct HubFile {
  std::string name;
  /// The SHA-256 of a large file, or git's SHA-1 of a small one.
  std::string hash;
  uint64_t size = 0;
};

struct HubRepository {
  /// "owner/name"
  std::string id;
  std::string commit;
  /// Those at its top level.
  std::vector<HubFile> files;
};

bool is_repository_id(std::string_view text);

/// The folder that holds whichever of the repository's files were downloaded. Empty where there is none.
fs::path cached_snapshot(const std::string& id);

Result<HubRepository> list_repository(const std::string& id, const std::stop_token& stop);

/// Fetches the listed files that the cache lacks, going on from a partial download, and returns their folder.
Result<fs::path> download(const HubRepository& repository, const Notify& notify, const std::stop_token& stop);

}  // namespace querent::models
