#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "system/files.h"

namespace querent::models {

namespace fs = std::filesystem;

/// The variable's value, or `otherwise` where it is unset or empty.
std::string environment(const char* variable, const std::string& otherwise = {});

fs::path own_cache();

/// Our folder `name` in the user's cache, made if need be.
Result<fs::path> cache_folder(std::string_view name);

Result<> make_folder(const fs::path& folder);
Result<> move_file(const fs::path& from, const fs::path& to);
bool is_present(const fs::path& path);
/// Zero for a file that is not there.
uint64_t size_of(const fs::path& file);

/// While the descriptor is open, other processes and threads wait here instead of doing the same piece of work.
Result<system::Descriptor> lock_file(const fs::path& file, const std::stop_token& stop);

}  // namespace querent::models
