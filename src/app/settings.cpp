#include "app/settings.h"

#include <algorithm>

#include "base/text.h"

namespace querent::app {
namespace {

constexpr double kLongestSeconds = 14 * 24 * 3600;

}  // namespace

Result<Section> Section::of(const json::value& config, std::string_view name,
                            std::initializer_list<std::string_view> keys) {
  const json::value& table = member(config, name);
  if (table.is_null()) return Section(table, name);
  if (!table.is_object()) return fail(Errc::usage, "config.toml: {0} must be a table, written [{0}]", name);
  for (const auto& entry : table.get_object()) {
    if (std::ranges::count(keys, std::string_view(entry.key())) == 0) {
      return fail(Errc::usage, "config.toml: [{}] has no setting \"{}\"; it takes {}", name,
                  std::string_view(entry.key()), join({keys.begin(), keys.end()}, ", "));
    }
  }
  return Section(table, name);
}

Result<> Section::read(std::string_view key, int64_t& value, int64_t least) const {
  const json::value& given = member(table_, key);
  if (given.is_null()) return {};
  if (!given.is_int64() || given.get_int64() < least)
    return must_be(key, fmt::format("a whole number, {} or more", least));
  value = given.get_int64();
  return {};
}

Result<> Section::read_seconds(std::string_view key, Milliseconds& value) const {
  if (member(table_, key).is_null()) return {};
  const auto limit = time_limit(number_of(member(table_, key)).value_or(0));
  if (!limit) return must_be(key, "a number of seconds above 0, and at most two weeks");
  value = *limit;
  return {};
}

Result<> Section::read(std::string_view key, std::string& value) const {
  const json::value& given = member(table_, key);
  if (given.is_null()) return {};
  if (!given.is_string()) return must_be(key, "a string");
  value = text_of(given);
  return {};
}

Result<> Section::read(std::string_view key, std::vector<std::string>& value) const {
  const json::value& given = member(table_, key);
  if (given.is_null()) return {};
  if (!given.is_array() || !std::ranges::all_of(given.get_array(), &json::value::is_string))
    return must_be(key, "a list of strings");
  value.clear();
  for (const json::value& item : given.get_array()) value.emplace_back(text_of(item));
  return {};
}

tl::unexpected<Error> Section::must_be(std::string_view key, std::string_view what) const {
  return fail(Errc::usage, "config.toml: {}.{} must be {}", name_, key, what);
}

Result<Settings> Settings::from(const json::value& config) {
  Settings settings;
  const Section editor =
      TRY(Section::of(config, "editor", {"row_limit", "timeout_seconds", "idle_transaction_seconds"}));
  TRY(editor.read("row_limit", settings.row_limit, 1));
  TRY(editor.read_seconds("timeout_seconds", settings.read_timeout));
  TRY(editor.read_seconds("idle_transaction_seconds", settings.idle_transaction));
  TRY(TRY(Section::of(config, "schema", {"timeout_seconds"})).read_seconds("timeout_seconds", settings.schema_timeout));
  TRY(TRY(Section::of(config, "server", {"file_folders"})).read("file_folders", settings.file_folders));
  const Section retention = TRY(Section::of(config, "retention", {"audit_days", "history_days"}));
  TRY(retention.read("audit_days", settings.retention.audit_days));
  TRY(retention.read("history_days", settings.retention.history_days));
  return settings;
}

Result<Milliseconds> time_limit(double seconds) {
  if (seconds > 0 && seconds <= kLongestSeconds) return from_seconds(seconds);
  return fail(Errc::usage, "a timeout is a number of seconds above 0, and at most two weeks");
}

}  // namespace querent::app
