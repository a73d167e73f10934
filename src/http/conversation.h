#pragma once

#include <functional>

#include "http/exchange.h"
#include "http/stream.h"

namespace querent::http {

using Handler = std::function<void(Exchange&)>;

/// Speaks HTTP/1.1 with one client until either side is done.
void converse(Stream& stream, const std::stop_token& abandoned, const Handler& handler);

}  // namespace querent::http
