#include "grounding/hiding.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.h"

namespace querent::grounding {
namespace {

constexpr std::string_view kRedacted = "[hidden]";

bool is_name_byte(char c) { return (c & 0x80) != 0 || c == '_' || c == '$' || std::isalnum(c) != 0; }

std::string key_of(std::string_view schema, std::string_view table) {
  return fold_case(fmt::format("{}.{}", schema, table));
}

/// Where `name` stands in `text` as a whole name. Both are in lower case.
size_t find_name(std::string_view text, std::string_view name, size_t from = 0) {
  for (size_t at = from; (at = text.find(name, at)) != std::string_view::npos; ++at) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_name_byte(text[at - 1])) && (end == text.size() || !is_name_byte(text[end]))) return at;
  }
  return std::string_view::npos;
}

bool mentions(std::string_view text, std::string_view name) {
  return find_name(text, fold_case(name)) != std::string_view::npos;
}

bool fits(const std::string& pattern, std::string_view name) {
  const auto folded = fold_case(name);
  return pattern == folded || fnmatch(pattern.c_str(), folded.c_str(), FNM_NOESCAPE) == 0;
}

bool has_word(std::string_view text, const std::function<bool(std::string_view)>& is_wanted) {
  auto words = fold_case(text);
  std::ranges::replace_if(words, std::not_fn(is_name_byte), ' ');
  return std::ranges::any_of(split(words, ' '), is_wanted);
}

bool selects_all_columns(std::string_view text) {
  for (size_t at = 0; (at = text.find('*', at)) != std::string_view::npos; ++at) {
    const auto before = trim(text.substr(0, at));
    for (const auto* lead : {".", ",", "select", "distinct", "all"}) {
      if (before.ends_with(lead)) return true;
    }
  }
  return false;
}

}  // namespace

Hiding::Hiding(const std::vector<std::string>& patterns, const catalog::Catalog& catalog) {
  for (const auto& pattern : patterns) {
    auto& parts = patterns_.emplace_back();
    for (const auto part : split(pattern, '.')) parts.push_back(fold_case(trim(part)));
  }
  if (!active()) return;
  for (size_t known = std::string::npos; std::exchange(known, hidden_views_.size()) != hidden_views_.size();) {
    for (const auto& table : catalog.tables()) {
      if (!table.definition.empty() && exposes_hidden(table, catalog))
        hidden_views_.insert(key_of(table.schema, table.name));
    }
  }
  for (const auto& pattern : patterns_) {
    // It may be of a database that has not been read.
    if (pattern.back().find_first_of("*?[") == std::string::npos) secret_names_.insert(pattern.back());
  }
  std::vector<std::pair<std::string, std::string>> secret_columns;
  for (const auto& table : catalog.tables()) {
    const bool hidden = hides_table(table.schema, table.name);
    (hidden ? secret_names_ : visible_names_).insert(fold_case(table.name));
    for (const auto& index : table.indexes) {
      // A query plan may name it, and its name tends to spell out its columns.
      const auto is_hidden = [&](const std::string& column) { return hides_column(table.schema, table.name, column); };
      if (!index.primary && std::ranges::any_of(index.columns, is_hidden)) secret_names_.insert(fold_case(index.name));
    }
    for (const auto& column : table.columns) {
      // The columns of a hidden table are ordinary words until a pattern names them.
      if (matches({table.schema, table.name, column.name})) {
        secret_names_.insert(fold_case(column.name));
        secret_columns.emplace_back(table.name, fold_case(column.name));
      } else if (!hidden) {
        visible_names_.insert(fold_case(column.name));
      }
    }
  }
  std::erase_if(secret_names_, [&](const std::string& name) { return name.empty() || visible_names_.contains(name); });
  for (const auto& [table, column] : secret_columns) {
    if (visible_names_.contains(column)) secret_phrases_.push_back(key_of(table, column));
  }
  for (const auto& name : secret_names_) {
    if (!std::ranges::all_of(name, is_name_byte)) secret_phrases_.push_back(name);
  }
}

/// A pattern covers the end of the path, and may leave out the schema.
bool Hiding::matches(const std::vector<std::string_view>& path) const {
  return std::ranges::any_of(patterns_, [&](const std::vector<std::string>& pattern) {
    if (pattern.size() != path.size() && pattern.size() + 1 != path.size()) return false;
    return std::equal(pattern.rbegin(), pattern.rend(), path.rbegin(), fits);
  });
}

bool Hiding::hides_table(std::string_view schema, std::string_view table) const {
  return active() && (matches({schema, table}) || hidden_views_.contains(key_of(schema, table)));
}

bool Hiding::hides_column(std::string_view schema, std::string_view table, std::string_view column) const {
  return active() && (hides_table(schema, table) || matches({schema, table, column}));
}

bool Hiding::exposes_hidden(const catalog::Table& view, const catalog::Catalog& catalog) const {
  const auto definition = fold_case(view.definition);
  const auto is_mentioned = [&](const std::string& schema) { return mentions(definition, schema); };
  if (std::ranges::any_of(catalog.contents().unread_schemas, is_mentioned) && is_about_hidden(definition)) return true;
  const bool all_columns = selects_all_columns(definition);
  return std::ranges::any_of(catalog.tables(), [&](const catalog::Table& table) {
    if (&table == &view || !mentions(definition, table.name)) return false;
    return hides_table(table.schema, table.name) || std::ranges::any_of(table.columns, [&](const auto& column) {
             return matches({table.schema, table.name, column.name}) &&
                    (all_columns || mentions(definition, column.name));
           });
  });
}

void Hiding::strip(catalog::Table& table) const {
  const auto any_hidden = [this](const std::string& schema, const std::string& name, const auto& columns) {
    return hides_table(schema, name) ||
           std::ranges::any_of(columns, [&](const std::string& column) { return hides_column(schema, name, column); });
  };
  std::erase_if(table.columns, [&](const auto& column) { return hides_column(table.schema, table.name, column.name); });
  std::erase_if(table.indexes, [&](const auto& index) { return any_hidden(table.schema, table.name, index.columns); });
  std::erase_if(table.foreign_keys, [&](const catalog::ForeignKey& key) {
    return any_hidden(table.schema, table.name, key.columns) ||
           any_hidden(key.ref_schema.empty() ? table.schema : key.ref_schema, key.ref_table, key.ref_columns);
  });
  table.comment = redact(table.comment);
  table.definition.clear();
  for (auto& column : table.columns) column.comment = redact(column.comment);
}

catalog::Contents Hiding::visible_part(catalog::Contents contents) const {
  if (!active()) return contents;
  std::erase_if(contents.tables, [this](const auto& table) { return hides_table(table.schema, table.name); });
  for (auto& table : contents.tables) strip(table);
  contents.gaps.clear();
  return contents;
}

bool Hiding::may_name_hidden(std::string_view text) const {
  return std::ranges::any_of(patterns_, [&](const std::vector<std::string>& pattern) {
    const auto& name = pattern.size() > 1 && pattern.back() == "*" ? pattern[pattern.size() - 2] : pattern.back();
    return has_word(text, [&](std::string_view word) { return fits(name, word); });
  });
}

bool Hiding::is_about_hidden(std::string_view text) const {
  return redact(text) != text || std::ranges::any_of(patterns_, [&](const std::vector<std::string>& pattern) {
           const auto has_name = [&](const std::string& part) {
             return has_word(text, [&](std::string_view word) {
               return fits(part, word) && (pattern.size() > 1 || !visible_names_.contains(std::string(word)));
             });
           };
           return has_name(pattern.back()) && (pattern.size() == 1 || has_name(pattern[pattern.size() - 2]));
         });
}

std::string Hiding::redact(std::string_view text) const {
  if (secret_names_.empty() && secret_phrases_.empty()) return std::string(text);
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::find_if_not(text.begin() + at, text.end(), is_name_byte) - text.begin();
    const auto piece = text.substr(at, std::max<size_t>(end - at, 1));
    result += secret_names_.contains(fold_case(piece)) ? kRedacted : piece;
    at += piece.size();
  }
  for (const auto& phrase : secret_phrases_) {
    for (size_t at = 0; (at = find_name(lower(result), phrase, at)) != std::string::npos; at += kRedacted.size()) {
      result.replace(at, phrase.size(), kRedacted);
    }
  }
  return result;
}

}  // namespace querent::grounding
