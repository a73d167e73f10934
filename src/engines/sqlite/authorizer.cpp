#include "engines/sqlite/authorizer.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engines/queries.h"

namespace querent::engines::sqlite {
namespace {

/// Their argument names what to describe; any other pragma's argument sets something.
constexpr std::array kDescribingPragmas{"table_info",  "table_xinfo",    "table_list",       "index_list",
                                        "index_info",  "index_xinfo",    "foreign_key_list", "foreign_key_check",
                                        "quick_check", "integrity_check"};
constexpr std::array kReportingPragmas{"page_count",    "page_size",    "freelist_count", "journal_mode",
                                       "encoding",      "user_version", "schema_version", "data_version",
                                       "foreign_keys",  "query_only",   "function_list",  "collation_list",
                                       "database_list", "auto_vacuum"};
constexpr std::array kEscapingFunctions{"load_extension", "fts3_tokenizer"};

bool has(const auto& names, const char* name) {
  return name != nullptr && std::ranges::any_of(names, [&](std::string_view known) { return iequals(known, name); });
}

std::string why_not_attach(const Authorizer& rules, const char* file) {
  if (rules.access != Access::editor) return "a read-only connection opens no other file";
  if (file == nullptr || std::string_view(file).starts_with("file:")) return "name the file to open by its plain path";
  // VACUUM works in a nameless scratch database.
  const Result<> allowed = *file == '\0' ? Result<>() : check_file_access(file, rules.files);
  return allowed ? "" : allowed.error().message;
}

bool only_reads(int action, const char* first, const char* second) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_FUNCTION:
    case SQLITE_RECURSIVE: return true;
    case SQLITE_PRAGMA: return has(kDescribingPragmas, first) || (second == nullptr && has(kReportingPragmas, first));
    // SQLite asks this when it first declares a table-valued function. The read-only file stops a real one.
    case SQLITE_UPDATE: return std::string_view(first) == "sqlite_master";
    default: return false;
  }
}

}  // namespace

int Authorizer::decide(void* self, int action, const char* first, const char* second, const char* /*database*/,
                       const char* /*trigger*/) {
  auto& rules = *static_cast<Authorizer*>(self);
  std::string refusal;
  if (action == SQLITE_ATTACH) {
    refusal = why_not_attach(rules, first);
  } else if (action == SQLITE_FUNCTION && has(kEscapingFunctions, second)) {
    refusal = fmt::format("{} can run foreign code", second);
  } else if (rules.access == Access::agent && !only_reads(action, first, second)) {
    refusal = "the read-only profile allows only reads";
  }
  if (refusal.empty()) return SQLITE_OK;
  rules.refusal = std::move(refusal);
  return SQLITE_DENY;
}

}  // namespace querent::engines::sqlite
