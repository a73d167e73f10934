#include "app/observations.h"

#include <cmath>
#include <map>

#include "base/text.h"

namespace querent::app {
namespace {

constexpr double kLongTransactionSeconds = 60;
constexpr double kManyRowsPerScan = 1000;
constexpr double kNearlyFull = 0.8;
constexpr double kLowCacheHitRatio = 0.9;
constexpr double kLongLagSeconds = 30;
constexpr size_t kMostOfOneRule = 20;

class Figures {
 public:
  Figures(const RowSet& set, const std::vector<RowSet::Value>& row) : set_(&set), row_(&row) {}

  const std::string& text(std::string_view name) const { return set_->at(*row_, name).bytes; }
  /// NaN where it was not measured, so that every comparison is false.
  double number(std::string_view name) const { return parse_number<double>(text(name)).value_or(NAN); }
  bool is(std::string_view name) const { return text(name) == "true"; }
  std::string table() const { return text("schema") + "." + text("table"); }

 private:
  const RowSet* set_;
  const std::vector<RowSet::Value>* row_;
};

std::string duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} minutes", seconds / 60);
  return seconds < 172800 ? fmt::format("{:.0f} hours", seconds / 3600) : fmt::format("{:.0f} days", seconds / 86400);
}

/// Whether every lookup and every rule that `index` serves is served by `other` too.
bool covers(const Figures& other, const Figures& index) {
  const std::string& columns = index.text("columns");
  // After a comma comes what sets an index apart: partial, invisible, invalid or exclusion.
  if (index.is("primary") || index.text("method") != other.text("method") ||
      index.text("method").find(',') != std::string::npos || columns.find("(expression)") != std::string::npos) {
    return false;
  }
  if (columns != other.text("columns")) {
    const bool is_ordered = index.text("method") == "btree" || index.text("method") == "art";
    return !index.is("unique") && is_ordered && other.text("columns").starts_with(columns + ", ");
  }
  const auto rank = [](const Figures& each) { return std::pair(each.is("primary"), each.is("unique")); };
  return rank(other) > rank(index) || (rank(other) == rank(index) && other.text("index") < index.text("index"));
}

class Observer {
 public:
  void look_at(const Reading& reading) {
    kind_ = reading.kind;
    std::map<std::string, std::vector<Figures>> indexes_by_table;
    for (const auto& values : reading.rows->rows) {
      const Figures row(*reading.rows, values);
      if (kind_ == ReadingKind::sessions) session(row);
      if (kind_ == ReadingKind::slow_queries) query(row);
      if (kind_ == ReadingKind::table_stats) table(row);
      if (kind_ == ReadingKind::index_stats) indexes_by_table[row.table()].push_back(row);
      if (kind_ == ReadingKind::health) health(row);
    }
    for (const auto& [name, indexes] : indexes_by_table) {
      for (const Figures& each : indexes) index(each, indexes);
    }
    for (const auto& [rule, count] : std::exchange(counts_, {})) {
      if (count > kMostOfOneRule)
        found.push_back(
            {rule, kind_, fmt::format("{} more cases of {} are not listed.", count - kMostOfOneRule, rule)});
    }
  }

  std::vector<Observation> found;

 private:
  template <typename... Args>
  void note(std::string_view rule, fmt::format_string<Args...> message, Args&&... args) {
    if (++counts_[rule] <= kMostOfOneRule)
      found.push_back({rule, kind_, fmt::format(message, std::forward<Args>(args)...)});
  }

  void session(const Figures& row) {
    if (row.number("transactionSeconds") >= kLongTransactionSeconds) {
      note("long-transaction", "Session {} has had a transaction open for {}.", row.text("id"),
           duration(row.number("transactionSeconds")));
    }
    const bool waits_for_table = row.text("state").starts_with("Waiting for") && row.text("state").ends_with(" lock");
    if (row.number("lockWaitSeconds") >= 0 || waits_for_table) {
      note("lock-wait", "Session {} has waited {} for a lock{}.", row.text("id"),
           duration(row.number(waits_for_table ? "seconds" : "lockWaitSeconds")),
           row.text("blockedBy").empty() ? "" : " that session " + row.text("blockedBy") + " holds");
    }
  }

  void query(const Figures& row) {
    if (row.number("fullScans") > 0 && row.number("rowsExamined") / row.number("calls") >= kManyRowsPerScan) {
      note("full-scan", "{} of {} runs used no index, and a run reads {:.0f} rows: {}", row.text("fullScans"),
           row.text("calls"), row.number("rowsExamined") / row.number("calls"), shorten(row.text("statement"), 200));
    }
  }

  void table(const Figures& row) {
    if (row.text("hasPrimaryKey") == "false") note("no-primary-key", "{} has no primary key.", row.table());
    if (const double used = row.number("autoIncrementNext") / row.number("autoIncrementMax"); used >= kNearlyFull) {
      note("auto-increment", "{} has used {:.0f} % of its AUTO_INCREMENT range: the next value is {}, the last {}.",
           row.table(), std::min(used, 1.0) * 100, row.text("autoIncrementNext"), row.text("autoIncrementMax"));
    }
    if (row.number("fullScans") > row.number("indexScans") &&
        row.number("rowsExamined") / row.number("fullScans") >= kManyRowsPerScan) {
      note("full-scan", "{} is read whole more often ({} times) than by an index ({}).", row.table(),
           row.text("fullScans"), row.text("indexScans"));
    }
  }

  void index(const Figures& row, const std::vector<Figures>& siblings) {
    for (const Figures& other : siblings) {
      if (!covers(other, row)) continue;
      note("redundant-index", "Index {} on {} ({}) is redundant: {} ({}) covers it.", row.text("index"), row.table(),
           row.text("columns"), other.text("index"), other.text("columns"));
      return;
    }
    if (row.number("reads") == 0 && row.number("counterSeconds") >= 0 && !row.is("unique") &&
        !row.text("method").ends_with("exclusion")) {
      note("unused-index",
           "Index {} on {} is unused in the {} that its counter covers, or since it was made if it is newer.",
           row.text("index"), row.table(), duration(row.number("counterSeconds")));
    }
  }

  void health(const Figures& row) {
    if (row.number("connections") / row.number("maxConnections") >= kNearlyFull) {
      note("connections", "{} of {} connections are in use.", row.text("connections"), row.text("maxConnections"));
    }
    if (row.number("cacheHitRatio") < kLowCacheHitRatio) {
      note("cache", "Only {:.1f} % of reads came from the cache.", row.number("cacheHitRatio") * 100);
    }
    if (row.number("replicationLagSeconds") >= kLongLagSeconds) {
      note("replication-lag", "This replica is {} behind.", duration(row.number("replicationLagSeconds")));
    }
  }

  ReadingKind kind_ = ReadingKind::sessions;
  std::map<std::string_view, size_t> counts_;
};

}  // namespace

std::vector<Observation> observe(std::span<const Reading> readings) {
  Observer observer;
  for (const Reading& reading : readings) {
    if (reading.rows) observer.look_at(reading);
  }
  return std::move(observer.found);
}

}  // namespace querent::app
