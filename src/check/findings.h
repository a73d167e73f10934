#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/check.h"
#include "sql/ast.h"

namespace querent::check {

namespace kind {
inline constexpr std::string_view kSyntax = "syntax";
inline constexpr std::string_view kUnknownTable = "unknown-table";
inline constexpr std::string_view kUnknownColumn = "unknown-column";
inline constexpr std::string_view kUnknownFunction = "unknown-function";
inline constexpr std::string_view kAmbiguousColumn = "ambiguous-column";
inline constexpr std::string_view kGrouping = "grouping";
inline constexpr std::string_view kInvalid = "invalid";
inline constexpr std::string_view kCrossJoin = "cross-join";
inline constexpr std::string_view kUnrelatedKeys = "unrelated-keys";
inline constexpr std::string_view kOuterColumn = "outer-column";
}  // namespace kind

/// Past this many in one statement, further findings or warnings are dropped.
inline constexpr size_t kMaxFindings = 100;

/// Adds a finding unless the list is full or has one of that kind at that place. Its line and column come later.
void add(std::vector<Finding>& list, std::string_view kind, sql::Span span, std::string_view name, std::string message,
         std::vector<std::string> suggestions = {});

/// Sorts findings by their place in `text`, and gives each its line and column.
void locate(std::vector<Finding>& list, std::string_view text);

/// The few candidates that `wrong` may be a slip for, nearest first.
std::vector<std::string> nearest(std::string_view wrong, const std::vector<std::string_view>& candidates);

}  // namespace querent::check
