#include "catalog/dump.h"

#include <cstdint>

#include "check/check.h"
#include "sql/quote.h"

using namespace querent;

/// Whatever catalog comes out must be fit for the check.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto catalog = catalog::read_dump({reinterpret_cast<const char*>(data), size});
  if (!catalog) return 0;
  for (const catalog::Table& table : catalog->tables()) {
    check::check_statement("SELECT * FROM " + sql::quote_name(table.name, catalog->server()) + " GROUP BY 1", *catalog);
  }
  return 0;
}
