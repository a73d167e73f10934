#pragma once

#include "engines/driver.h"

namespace querent::engines::postgres {

Result<std::unique_ptr<Driver>> open(const system::Address& address, const OpenOptions& options);
Result<catalog::Contents> read_schema(Driver& driver, const system::Address& address, const SchemaRequest& request);
Result<Reading> take_reading(Driver& driver, ReadingKind kind);
Result<> prove_read_only(Driver& driver);
std::string agent_account_sql(const system::Address& address);

}  // namespace querent::engines::postgres
