#pragma once

#include <mysql.h>

#include <memory>

#include "engines/driver.h"

namespace querent::engines::mysql {

using Handle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

/// Logs in under the address's TLS mode. With `patience_seconds`, every later read and write gives up after that long.
Result<Handle> connect(const system::Address& address, int tunnel_port, unsigned patience_seconds = 0);

}  // namespace querent::engines::mysql
