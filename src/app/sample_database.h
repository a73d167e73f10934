#pragma once

#include <filesystem>
#include <optional>

#include "app/app.h"
#include "system/process.h"

namespace querent::app {

/// A throwaway MariaDB with a sample shop in it. It listens on a private socket only, and is gone with this object.
class SampleDatabase {
 public:
  SampleDatabase() = default;
  SampleDatabase(const SampleDatabase&) = delete;
  ~SampleDatabase();

  /// `app` knows it as the default connection.
  Result<DatabasePtr> start(App& app, const Caller& caller);

 private:
  Result<> start_server(const std::stop_token& stop);
  Error failure(std::string_view what) const;

  std::filesystem::path folder_;
  std::optional<system::Child> server_;
};

}  // namespace querent::app
