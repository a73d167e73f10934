#pragma once

#include <memory>

#include "engines/driver.h"
#include "engines/duckdb/library.h"

namespace querent::engines::duckdb {

/// An open database file. A process may open a file only once, and its settings belong to that opening, so
/// connections of one kind share an instance and those of another kind wait until it closes.
class Instance {
 public:
  static Result<std::shared_ptr<Instance>> open(const std::string& path, const OpenOptions& options);

  duckdb_database handle() const { return database_.get(); }

 private:
  Result<> start(const std::string& path, const OpenOptions& options);
  Result<> confine(const std::vector<std::filesystem::path>& folders) const;

  Owned<duckdb_database, &Library::close> database_;
};

}  // namespace querent::engines::duckdb
