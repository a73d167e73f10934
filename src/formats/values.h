#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/rows.h"

namespace querent::formats {

void append_hex(std::string& text, std::string_view bytes);

/// The value for a reader: its own text, or `0x` and hex where it is binary.
void append_plain(std::string& text, const Cell& cell);

void append_json_string(std::string& text, std::string_view string);

/// A number only where every JSON reader gets it exactly; else a string.
void append_json(std::string& text, const Cell& cell);

json::value to_json(const RowSet::Value& value);

/// `{columns: [{name, type}], rows: [[...]], truncated}`
json::object to_json(const RowSet& rows);

/// False for infinity and NaN.
bool is_finite(std::string_view number);

/// The columns' names, with `_2`, `_3` on those that repeat, so that none is lost as a key.
std::vector<std::string> distinct_names(std::span<const ResultColumn> columns);

}  // namespace querent::formats
