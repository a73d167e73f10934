#pragma once

#include "engines/driver.h"

namespace querent::engines::duckdb {

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options);
Result<catalog::Contents> read_schema(Driver& driver, const system::Address& address, const SchemaRequest& request);
Result<Reading> take_reading(Driver& driver, ReadingKind kind);

}  // namespace querent::engines::duckdb
