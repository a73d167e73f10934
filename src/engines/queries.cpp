#include "engines/queries.h"

#include <poll.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "sql/quote.h"
#include "system/paths.h"

namespace querent::engines {
namespace {

class RowVisitor final : public RowSink {
 public:
  explicit RowVisitor(const std::function<void(Row)>& visit) : visit_(visit) {}

  Result<> begin(std::span<const ResultColumn> /*columns*/) override { return {}; }
  Result<> row(std::span<const Cell> cells) override {
    visit_(Row(cells));
    return {};
  }
  Result<> end(const ResultSummary& /*summary*/) override { return {}; }

 private:
  const std::function<void(Row)>& visit_;
};

}  // namespace

std::optional<std::string> Row::text_or_null(size_t i) const {
  if (cells_[i].kind == ValueKind::null) return std::nullopt;
  return text(i);
}

std::optional<int64_t> Row::integer(size_t i) const { return parse_number<int64_t>((*this)[i]); }

std::vector<std::string> Row::list(size_t i) const {
  std::vector<std::string> items;
  const json::value array = parse_json((*this)[i]).value_or(nullptr);
  for (const json::value& item : items_of(array)) items.emplace_back(text_of(item));
  return items;
}

Result<> each_row(Driver& driver, std::string_view sql, const std::function<void(Row)>& visit) {
  RowVisitor visitor(visit);
  return driver.query(sql, visitor);
}

Result<RowSet> rows_of(Driver& driver, std::string_view sql) {
  RowCollector collector;
  TRY(driver.query(sql, collector));
  return collector.take();
}

Result<> run(Driver& driver, std::string_view sql) {
  return each_row(driver, sql, [](Row) {});
}

std::string literal_list(const std::vector<std::string>& names, const Server& server) {
  std::vector<std::string> literals;
  literals.reserve(names.size());
  for (const std::string& name : names) literals.push_back(sql::quote_text(name, server));
  return literals.empty() ? "NULL" : join(literals, ", ");
}

bool has_hung_up(int socket) {
  pollfd watched{.fd = socket, .events = POLLIN};
  return socket < 0 || poll(&watched, 1, 0) > 0;
}

Result<> check_file_access(const std::string& path, const FileAccess& access) {
  if (path == ":memory:") return {};
  std::error_code ignored;
  const auto is_same = [&](const auto& file) { return std::filesystem::equivalent(path, file, ignored); };
  if (std::ranges::any_of(access.forbidden, is_same)) {
    return fail(Errc::refused, "{} is Querent's own store, and cannot be opened as a database", path);
  }
  const auto holds_it = [&](const auto& folder) { return system::is_within(path, folder); };
  if (access.folders && std::ranges::none_of(*access.folders, holds_it)) {
    return fail(Errc::refused, "{} is outside the folders that server.file_folders allows in config.toml", path);
  }
  return {};
}

}  // namespace querent::engines
