#include "formats/values.h"

#include <array>
#include <boost/json/serializer.hpp>
#include <set>

#include "base/text.h"

namespace querent::formats {
namespace {

constexpr std::string_view kLargestExactInteger = "9007199254740992";

/// JSON allows no leading zeros, which ZEROFILL columns have.
std::string_view without_padding(std::string_view number) {
  while (number.size() > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9') number.remove_prefix(1);
  return number;
}

bool is_exact(std::string_view integer) {
  if (integer.starts_with('-')) integer.remove_prefix(1);
  return std::pair(integer.size(), integer) <= std::pair(kLargestExactInteger.size(), kLargestExactInteger);
}

/// The bare JSON for a cell, or nothing where it has to be a string.
std::string_view json_literal(const Cell& cell) {
  switch (cell.kind) {
    case ValueKind::null: return "null";
    case ValueKind::boolean: return cell.bytes;
    case ValueKind::integer: return is_exact(without_padding(cell.bytes)) ? without_padding(cell.bytes) : "";
    case ValueKind::floating: return is_finite(cell.bytes) ? without_padding(cell.bytes) : "";
    default: return "";
  }
}

}  // namespace

void append_hex(std::string& text, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  size_t at = text.size();
  text.resize(at + bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    text[at++] = kDigits[byte >> 4];
    text[at++] = kDigits[byte & 15];
  }
}

void append_plain(std::string& text, const Cell& cell) {
  if (cell.kind == ValueKind::binary) {
    append_hex(text.append("0x"), cell.bytes);
  } else {
    text += cell.bytes;
  }
}

void append_json_string(std::string& text, std::string_view string) {
  thread_local json::serializer serializer;
  std::array<char, 4096> block;
  for (serializer.reset(json::string_view(string)); !serializer.done();) {
    const auto written = serializer.read(block.data(), block.size());
    text.append(written.data(), written.size());
  }
}

void append_json(std::string& text, const Cell& cell) {
  if (cell.kind == ValueKind::text) {
    append_json_string(text, cell.bytes);
  } else if (const std::string_view literal = json_literal(cell); !literal.empty()) {
    text += literal;
  } else {
    append_plain(text += '"', cell);
    text += '"';
  }
}

json::value to_json(const RowSet::Value& value) {
  if (value.kind == ValueKind::null) return nullptr;
  if (value.kind == ValueKind::text || value.kind == ValueKind::decimal) return json::string(value.bytes);
  if (value.kind == ValueKind::integer && is_exact(value.bytes)) {
    if (const auto number = parse_number<int64_t>(value.bytes)) return *number;
  }
  // The standard library reads a double exactly, which Boost.JSON's parser does not.
  if (value.kind == ValueKind::floating && is_finite(value.bytes)) return or_null(parse_number<double>(value.bytes));
  std::string text;
  append_json(text, {value.kind, value.bytes});
  return parse_json(text).value_or(nullptr);
}

json::object to_json(const RowSet& rows) {
  const auto column = [](const ResultColumn& each) { return json::object{{"name", each.name}, {"type", each.type}}; };
  const auto row = [](const auto& values) {
    json::array cells;
    cells.reserve(values.size());
    for (const auto& value : values) cells.push_back(to_json(value));
    return cells;
  };
  json::object result{{"columns", json_array(rows.columns, column)}};
  result["rows"] = json_array(rows.rows, row);
  result["truncated"] = rows.truncated;
  return result;
}

bool is_finite(std::string_view number) { return !number.empty() && number.back() >= '0' && number.back() <= '9'; }

std::vector<std::string> distinct_names(std::span<const ResultColumn> columns) {
  std::set<std::string> given;
  for (const ResultColumn& column : columns) given.insert(column.name);
  std::set<std::string> used;
  std::vector<std::string> names;
  for (const ResultColumn& column : columns) {
    std::string name = column.name;
    for (int n = 2; used.contains(name) || (name != column.name && given.contains(name)); ++n) {
      name = fmt::format("{}_{}", column.name, n);
    }
    used.insert(name);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace querent::formats
