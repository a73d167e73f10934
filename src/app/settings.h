#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"
#include "store/store.h"

namespace querent::app {

/// One table of config.toml. A key that it does not know is an error, so that a typo cannot turn a control off.
class Section {
 public:
  static Result<Section> of(const json::value& config, std::string_view name,
                            std::initializer_list<std::string_view> keys);

  /// Each leaves `value` alone where the key is absent.
  Result<> read(std::string_view key, int64_t& value, int64_t least = 0) const;
  Result<> read_seconds(std::string_view key, Milliseconds& value) const;
  Result<> read(std::string_view key, std::string& value) const;
  Result<> read(std::string_view key, std::vector<std::string>& value) const;

 private:
  Section(const json::value& table, std::string_view name) : table_(table), name_(name) {}
  tl::unexpected<Error> must_be(std::string_view key, std::string_view what) const;

  const json::value& table_;
  std::string_view name_;
};

/// The settings of config.toml that are not the assistant's.
struct Settings {
  int64_t row_limit = 500;
  Milliseconds read_timeout{60000};
  Milliseconds idle_transaction{300000};
  Milliseconds schema_timeout{60000};
  std::vector<std::string> file_folders;
  store::Retention retention;

  static Result<Settings> from(const json::value& config);
};

/// A time limit as a person gives it, in seconds.
Result<Milliseconds> time_limit(double seconds);

}  // namespace querent::app
