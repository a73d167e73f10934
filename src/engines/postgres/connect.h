#pragma once

#include <libpq-fe.h>

#include <memory>

#include "engines/driver.h"

namespace querent::engines::postgres {

using Handle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

/// What the address leaves open, libpq takes from the PG variables, the service file and the password file.
Result<Handle> connect(const system::Address& address, const OpenOptions& options);

}  // namespace querent::engines::postgres
