#include "grounding/ground.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text.h"
#include "catalog/build.h"
#include "grounding/words.h"
#include "sql/quote.h"

namespace querent::grounding {
namespace {

/// For the markers and the sentence about what was left out.
constexpr size_t kFrameTokens = 40;
/// No table of an excerpt takes more than this share of it, or than the floor.
constexpr size_t kShareOfOneTable = 5;
constexpr size_t kFloorOfOneTable = 120;
/// Once the whole schema is out of reach, more tables than this only cost time and distract.
constexpr size_t kMaxExcerptTables = 60;
constexpr size_t kTablesToConnect = 4;
constexpr size_t kCommentBytes = 400;
constexpr size_t kTypeBytes = 1000;

catalog::Contents annotated(const catalog::Catalog& full, const Knowledge& knowledge) {
  auto contents = full.contents();
  add_notes(knowledge, contents.tables);
  return contents;
}

std::string as_comment(std::string_view text) {
  if (text.empty()) return {};
  auto line = shorten(text, kCommentBytes);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  for (size_t at = 0; (at = line.find("*/", at)) != std::string::npos;) line.insert(++at, " ");
  return fmt::format(" /* {} */", line);
}

bool is_join_column(const JoinGraph& graph, size_t table, const std::string& column) {
  return std::ranges::any_of(graph.at(table), [&](const Join* join) {
    return std::ranges::count(join->from == table ? join->from_columns : join->to_columns, column) > 0;
  });
}

}  // namespace

Ground::Ground(const catalog::Catalog& full, Knowledge knowledge)
    : knowledge_(std::move(knowledge)),
      hiding_(knowledge_.hide, full),
      catalog_(hiding_.visible_part(annotated(full, knowledge_))),
      graph_(catalog_),
      ranking_(catalog_, graph_) {
  std::erase_if(knowledge_.glossary,
                [this](const auto& entry) { return hiding_.is_about_hidden(entry.first + " " + entry.second); });
  std::erase_if(knowledge_.examples, [this](const Example& example) { return hiding_.is_about_hidden(example.sql); });
}

std::string Ground::quoted(std::string_view name) const { return sql::quote_name_if_needed(name, catalog_.server()); }

std::string Ground::name_of(size_t table) const {
  const auto& named = catalog_.tables()[table];
  const bool on_path = catalog_.find({}, named.name) == &named;
  return on_path ? quoted(named.name) : quoted(named.schema) + "." + quoted(named.name);
}

std::string Ground::condition_of(const Join& join, std::string_view from, std::string_view to) const {
  std::vector<std::string> pairs;
  pairs.reserve(join.from_columns.size());
  for (size_t i = 0; i < join.from_columns.size(); ++i)
    pairs.push_back(fmt::format("{}.{} = {}.{}", from, quoted(join.from_columns[i]), to, quoted(join.to_columns[i])));
  return querent::join(pairs, " AND ");
}

bool Ground::has_column(size_t table, std::string_view name) const {
  return catalog::find_column(catalog_.tables()[table], name) != nullptr;
}

std::vector<size_t> Ground::nearest_with_column(std::string_view name, const std::vector<size_t>& tables) const {
  return graph_.nearest(tables, [&](size_t table) { return has_column(table, name); });
}

std::string Ground::describe_column(size_t table, const catalog::Column& column) const {
  std::string text = quoted(column.name);
  if (!column.type.empty()) text += " " + shorten(column.type, kTypeBytes);
  if (column.primary_key &&
      std::ranges::count_if(catalog_.tables()[table].columns, &catalog::Column::primary_key) == 1) {
    text += " PRIMARY KEY";
  }
  for (const auto* key : graph_.at(table)) {
    if (key->from != table || key->from_columns.size() != 1 || key->from_columns[0] != column.name) continue;
    const auto target = fmt::format("{}({})", name_of(key->to), quoted(key->to_columns[0]));
    text += key->inferred ? as_comment("probably joins " + target) : " REFERENCES " + target;
  }
  if (!column.labels.empty()) text += as_comment("one of: " + join(column.labels, ", "));
  return text + as_comment(column.comment);
}

std::string Ground::describe(size_t table, std::string_view question, std::optional<size_t> limit) const {
  const auto& described = catalog_.tables()[table];
  std::vector<std::string> parts;
  parts.reserve(described.columns.size());
  for (const auto& column : described.columns) parts.push_back(describe_column(table, column));
  const auto list_of = [this](std::vector<std::string> names) {
    for (auto& name : names) name = quoted(name);
    return join(names, ", ");
  };
  std::string keys;
  for (const auto& index : described.indexes) {
    if (index.primary && index.columns.size() > 1) keys += fmt::format(", PRIMARY KEY ({})", list_of(index.columns));
  }
  for (const auto* key : graph_.at(table)) {
    if (key->from != table || key->from_columns.size() < 2) continue;
    keys += fmt::format(", FOREIGN KEY ({}) REFERENCES {}({})", list_of(key->from_columns), name_of(key->to),
                        list_of(key->to_columns));
  }
  const auto line = [&](const std::vector<std::string>& kept) {
    const size_t left_out = parts.size() - kept.size();
    return printable(fmt::format("CREATE {} {} ({}{}{});{}",
                                 described.kind == catalog::TableKind::view ? "VIEW" : "TABLE", name_of(table),
                                 join(kept, ", "), keys,
                                 left_out == 0 ? "" : as_comment(fmt::format("{} more columns left out", left_out)),
                                 as_comment(described.comment))) +
           "\n";
  };
  auto whole = line(parts);
  if (!limit || estimate_tokens(whole) <= *limit) return whole;

  const auto asked = terms_of(question);
  std::vector<std::pair<ptrdiff_t, size_t>> by_need;
  for (size_t i = 0; const auto& column : described.columns) {
    const auto terms = terms_of(column.name + " " + column.comment + " " + column.type);
    const auto shared =
        std::ranges::count_if(terms, [&](const auto& term) { return std::ranges::binary_search(asked, term); });
    const bool is_key = column.primary_key || is_join_column(graph_, table, column.name);
    // A name that the question spells out comes first, however many others share its words.
    const bool named = lower(question).find(lower(column.name)) != std::string::npos;
    by_need.emplace_back(-(shared + (is_key ? 50 : 0) + (named ? 100 : 0)), i++);
  }
  std::ranges::sort(by_need);
  std::vector<std::string> kept(parts.size());
  size_t tokens = estimate_tokens(line({}));
  for (const auto& [need, i] : by_need) {
    tokens += estimate_tokens(parts[i]) + 1;
    if (tokens > *limit) break;
    kept[i] = parts[i];
  }
  std::erase(kept, "");
  return line(kept);
}

bool Ground::fits_whole(size_t budget) const {
  size_t tokens = kFrameTokens;
  // Most schemas that do not fit are told apart without writing them out: a column takes three tokens or more.
  const auto add_least = [](size_t sum, const catalog::Table& table) { return sum + 5 + 3 * table.columns.size(); };
  if (std::accumulate(catalog_.tables().begin(), catalog_.tables().end(), size_t{0}, add_least) > budget) return false;
  for (size_t table = 0; table < catalog_.tables().size() && tokens <= budget; ++table) {
    tokens += estimate_tokens(describe(table));
  }
  return tokens <= budget;
}

std::vector<size_t> Ground::with_bridges(const std::vector<size_t>& order) const {
  std::vector<size_t> chosen;
  const auto choose = [&](size_t table) {
    if (std::ranges::count(chosen, table) == 0) chosen.push_back(table);
  };
  for (size_t rank = 0; rank < order.size() && chosen.size() < kMaxExcerptTables; ++rank) {
    const bool connect = rank < kTablesToConnect && std::ranges::count(chosen, order[rank]) == 0;
    const auto steps = connect ? graph_.path(chosen, order[rank]) : std::vector<const Join*>();
    choose(order[rank]);
    for (const auto* step : steps) {
      choose(step->from);
      choose(step->to);
    }
  }
  return chosen;
}

std::vector<std::string> Ground::columns_named_in(std::string_view question, const std::vector<size_t>& tables) const {
  const auto asked = terms_of(question);
  const auto is_said = [&](const std::vector<std::string>& terms) {
    return !terms.empty() && std::ranges::includes(asked, terms);
  };
  struct Match {
    size_t table;
    std::string_view column;
    std::vector<std::string> terms;
  };
  std::vector<Match> matches;
  std::map<std::vector<std::string>, size_t> owners;
  for (const size_t table : tables) {
    for (const auto& column : catalog_.tables()[table].columns) {
      if (auto terms = terms_of(column.name); is_said(terms)) {
        ++owners[terms];
        matches.push_back({table, column.name, std::move(terms)});
      }
    }
  }
  std::vector<std::string> names;
  for (const auto& [table, column, terms] : matches) {
    if (owners[terms] == 1 || is_said(terms_of(catalog_.tables()[table].name)))
      names.push_back(name_of(table) + "." + quoted(column));
  }
  return names;
}

Excerpt Ground::excerpt(const std::vector<size_t>& order, std::string_view question, size_t budget) const {
  Excerpt excerpt;
  std::string lines;
  if (fits_whole(budget)) {
    for (size_t table = 0; table < order.size(); ++table) {
      lines += describe(table);
      excerpt.places.push_back(table);
      excerpt.tables.push_back(catalog_.display_name(catalog_.tables()[order[table]]));
    }
  } else {
    size_t room = budget - std::min(budget, kFrameTokens);
    const size_t share =
        std::max(budget / std::min(kShareOfOneTable, std::max<size_t>(order.size(), 1)), kFloorOfOneTable);
    for (const size_t table : with_bridges(order)) {
      const auto line = describe(table, question, excerpt.tables.empty() ? std::min(share, room) : share);
      const size_t tokens = estimate_tokens(line);
      if (tokens > room) break;
      room -= tokens;
      lines += line;
      excerpt.places.push_back(table);
      excerpt.tables.push_back(catalog_.display_name(catalog_.tables()[table]));
    }
  }
  excerpt.text = marked_as_data("schema", lines);
  excerpt.tables_left_out = order.size() - excerpt.tables.size();
  if (excerpt.tables_left_out > 0) {
    excerpt.text += fmt::format("\n{} less relevant tables were left out.", excerpt.tables_left_out);
  }
  return excerpt;
}

}  // namespace querent::grounding
