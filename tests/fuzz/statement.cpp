#include <array>
#include <cstdint>
#include <cstdlib>

#include "../unit/check/library.h"
#include "check/check.h"
#include "check/reach.h"
#include "sql/classify.h"
#include "sql/redact.h"
#include "sql/rewrite.h"

using namespace querent;

/// The first byte picks the engine, and the rest is the text.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::array catalogs{library("mysql"), library("mariadb"), library("postgres"), library("sqlite"),
                                   library("duckdb")};
  if (size == 0) return 0;
  const catalog::Catalog& catalog = catalogs.at(data[0] % catalogs.size());
  const Server& server = catalog.server();
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);

  for (const check::Report& report : {check::check_statement(text, catalog), check::check_script(text, catalog)}) {
    for (const check::Finding& finding : report.findings) {
      if (finding.offset > text.size() || finding.length > text.size() - finding.offset) std::abort();
    }
  }
  // A limit never turns a read into something else.
  if (const auto limited = sql::with_limit(text, server, 1)) {
    const sql::Classification after = sql::classify(*limited, server);
    if (after.effect != sql::classify(text, server).effect || !after.has_own_limit) std::abort();
  }
  static_cast<void>(check::reach_of(text, catalog));
  sql::with_order(text, server, 1, true);
  sql::without_passwords(text, server);
  sql::without_literals(text, server);
  return 0;
}
