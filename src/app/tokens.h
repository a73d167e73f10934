#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/home.h"

namespace querent::app {

/// Who may use the API. The store keeps only a digest of each named token.
class Tokens {
 public:
  explicit Tokens(Home& home) : home_(home) {}

  /// The server's own token, whose actor is "owner": QUERENT_TOKEN, or else the one in `own_file`, made if need be.
  Result<std::string> load_own();
  std::filesystem::path own_file() const { return home_.paths.state / "token"; }

  /// Gives the new token, which cannot be had again.
  Result<std::string> add(const std::string& name);

  Result<std::optional<std::string>> actor_of(std::string_view token) const;

 private:
  Home& home_;
  std::string own_digest_;
};

}  // namespace querent::app
