#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "catalog/catalog.h"

namespace querent::check {

struct Finding {
  /// "syntax", "unknown-table", "unknown-column", "unknown-function", "ambiguous-column", "grouping" or "invalid".
  /// A warning has kinds of its own.
  std::string_view kind;
  std::string name;
  /// From 1; the column counts characters.
  size_t line = 1;
  size_t column = 1;
  /// The bytes that a suggestion replaces.
  size_t offset = 0;
  size_t length = 0;
  std::string message;
  std::vector<std::string> suggestions;
};

struct Report {
  bool read_only = false;
  /// Why it is not read-only.
  std::string not_read_only_reason;
  /// False where the statement is outside what the check understands.
  bool checked = false;
  std::string unchecked_reason;
  /// Each means that the server will reject the statement.
  std::vector<Finding> findings;
  /// Advice on a statement that the server would accept.
  std::vector<Finding> warnings;
  /// The display names of the catalog's tables that it uses.
  std::vector<std::string> tables;
  /// Those of the catalog's unread schemas that it names, in the catalog's spelling. Until they are read and the
  /// check is repeated, the statement is unchecked.
  std::vector<std::string> schemas_to_read;
};

/// Checks one statement; a second one is a syntax finding.
Report check_statement(std::string_view statement, const catalog::Catalog& catalog);

/// Checks a script in order, so that a statement knows the tables that earlier ones made.
Report check_script(std::string_view script, const catalog::Catalog& catalog);

/// Where no schema could be read: syntax and read-only alone, and never `checked`.
Report check_without_schema(std::string_view statement, const Server& server);

/// `{readOnly, notReadOnlyReason, checked, uncheckedReason, findings, warnings, tables}`
json::object to_json(const Report& report);

}  // namespace querent::check
