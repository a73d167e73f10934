#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engines/driver.h"

namespace querent::engines {

/// A row of one of our own queries, by position. It lives as long as the callback runs.
class Row {
 public:
  explicit Row(std::span<const Cell> cells) : cells_(cells) {}

  std::string_view operator[](size_t i) const { return cells_[i].bytes; }
  std::string text(size_t i) const { return std::string(cells_[i].bytes); }
  std::optional<std::string> text_or_null(size_t i) const;
  std::optional<int64_t> integer(size_t i) const;
  bool flag(size_t i) const { return (*this)[i] == "1" || (*this)[i] == "true"; }
  /// The strings of a JSON array.
  std::vector<std::string> list(size_t i) const;

 private:
  std::span<const Cell> cells_;
};

Result<> each_row(Driver& driver, std::string_view sql, const std::function<void(Row)>& visit);
Result<RowSet> rows_of(Driver& driver, std::string_view sql);
Result<> run(Driver& driver, std::string_view sql);

/// The names as string literals, for `IN (...)`.
std::string literal_list(const std::vector<std::string>& names, const Server& server);

/// Whether the other end has closed an idle socket, or spoken on it, which servers do only to say goodbye.
bool has_hung_up(int socket);

Result<> check_file_access(const std::string& path, const FileAccess& access);

}  // namespace querent::engines
