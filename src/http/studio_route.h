#pragma once

#include "http/exchange.h"
#include "http/studio_archive.h"

namespace querent::http {

Result<> serve_studio_file(Exchange& exchange, const StudioFile& file);

}  // namespace querent::http
