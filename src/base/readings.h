#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/rows.h"

namespace querent {

enum class ReadingKind { sessions, slow_queries, table_stats, index_stats, storage, health };

struct ReadingName {
  ReadingKind kind;
  /// Its key in JSON.
  std::string_view key;
  /// Its name in the audit log.
  std::string_view descriptor;
};

inline constexpr std::array kReadings{
    ReadingName{ReadingKind::sessions, "sessions", "db.operate.sessions"},
    ReadingName{ReadingKind::slow_queries, "slowQueries", "db.operate.slow-queries"},
    ReadingName{ReadingKind::table_stats, "tableStats", "db.operate.table-stats"},
    ReadingName{ReadingKind::index_stats, "indexStats", "db.operate.index-stats"},
    ReadingName{ReadingKind::storage, "storage", "db.operate.storage"},
    ReadingName{ReadingKind::health, "health", "db.operate.health"},
};

constexpr const ReadingName& names(ReadingKind kind) { return kReadings.at(static_cast<size_t>(kind)); }

struct Unmeasured {
  /// The column that is missing. Empty when it is the whole reading.
  std::string figure;
  std::string cause;
};

/// One of the server's own reports. Columns have the same camelCase names on every engine, and a null is a figure
/// that was not measured. Health is a single row. `schema`, `table` and `columns` name objects, and `statement`
/// holds other people's SQL, literals included.
struct Reading {
  ReadingKind kind;
  /// Absent when nothing of the reading could be measured.
  std::optional<RowSet> rows;
  std::vector<Unmeasured> unmeasured;
};

}  // namespace querent
