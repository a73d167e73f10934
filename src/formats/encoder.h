#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "base/rows.h"
#include "base/server.h"
#include "formats/output.h"

namespace querent::formats {

enum class Format { csv, tsv, json, jsonl, sql, xlsx, table, vertical };

struct FormatName {
  Format format;
  std::string_view name;
  /// Empty for the formats that are made for a terminal.
  std::string_view media_type;
};

inline constexpr std::array kFormats{
    FormatName{Format::csv, "csv", "text/csv; charset=utf-8"},
    FormatName{Format::tsv, "tsv", "text/tab-separated-values; charset=utf-8"},
    FormatName{Format::json, "json", "application/json"},
    FormatName{Format::jsonl, "jsonl", "application/x-ndjson"},
    FormatName{Format::sql, "sql", "application/sql"},
    FormatName{Format::xlsx, "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    FormatName{Format::table, "table"},
    FormatName{Format::vertical, "vertical"},
};

Result<FormatName> format_named(std::string_view name);

/// Where INSERT statements are to be replayed.
struct InsertTarget {
  Server server;
  /// Quoted as needed.
  std::string table;
  /// The server computes these, and takes no value for them.
  std::vector<std::string> generated_columns;
};

struct EncoderOptions {
  Format format = Format::table;
  /// CSV and TSV without the guard against spreadsheet formulas.
  bool raw = false;
  InsertTarget insert;
};

/// `output` must outlive the encoder, and is flushed at the end of each result.
std::unique_ptr<RowSink> make_encoder(const EncoderOptions& options, Output& output);

}  // namespace querent::formats
