#include "assistant/reply.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "sql/classify.h"
#include "sql/script.h"

namespace querent::assistant {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kVerbs =
    "select with insert update delete replace merge create alter drop truncate rename show describe desc explain "
    "values table call set use grant revoke analyze optimize pragma vacuum begin start lock flush kill load copy from "
    "summarize pivot do";
constexpr std::string_view kClauses =
    "from where group order having limit offset join inner left right full cross on and or union except intersect "
    "case when then else end as not in window returning";
constexpr std::string_view kSqlTags =
    "sql mysql mariadb postgres postgresql pgsql psql plpgsql sqlite sqlite3 duckdb tsql";
constexpr size_t kMaxProseStarts = 50;

struct Block {
  std::string_view tag;
  std::string_view body;
};

bool is_one_of(std::string_view word, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [&](std::string_view known) { return iequals(word, known); });
}

bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

std::string_view first_word(std::string_view text) {
  const auto in_word = [](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
  return text.substr(0, std::ranges::find_if_not(text, in_word) - text.begin());
}

std::string_view after(std::string_view text, std::string_view end) {
  const size_t at = text.find(end);
  return at == kNowhere ? std::string_view() : text.substr(at + end.size());
}

/// The first word after comments and opening parentheses.
std::string_view leading_word(std::string_view text) {
  while (true) {
    text = trim(text);
    if (text.starts_with("--") || text.starts_with('#')) {
      text = after(text, "\n");
    } else if (text.starts_with("/*!") || text.starts_with('(')) {
      text.remove_prefix(std::min(text.find_first_not_of("/*!(0123456789"), text.size()));
    } else if (text.starts_with("/*")) {
      text = after(text, "*/");
    } else {
      return first_word(text);
    }
  }
}

bool starts_statement(std::string_view text) { return is_one_of(leading_word(text), kVerbs); }

/// The backticks before a fence that belong to the code, as where it ends in a quoted name.
size_t overhang(std::string_view text, std::string_view fence, bool starts_line) {
  const size_t run = std::min(text.find_first_not_of('`'), text.size());
  return starts_line || run < fence.size() ? 0 : run - fence.size();
}

/// A fence closes at the start or the end of a line. One inside a string literal does neither.
size_t closing_fence(std::string_view text, std::string_view fence, bool opened_inline) {
  for (size_t at = 0; (at = text.find(fence, at)) != kNowhere; at += fence.size()) {
    const size_t before = at == 0 ? kNowhere : text.find_last_not_of(" \t", at - 1);
    const size_t next = text.find_first_not_of(" \t\r`", at + fence.size());
    const bool starts_line = before == kNowhere || text[before] == '\n';
    if (starts_line || next == kNowhere || text[next] == '\n' || (opened_inline && text[next] != '\''))
      return at + overhang(text.substr(at), fence, starts_line);
  }
  return kNowhere;
}

/// Splits a reply into its fenced blocks and the prose around them.
std::vector<Block> blocks_in(std::string_view text, std::string& prose) {
  std::vector<Block> blocks;
  for (size_t at = 0; at < text.size();) {
    const auto rest = text.substr(at);
    const bool tagged = rest.starts_with("<sql>");
    if (!tagged && !rest.starts_with("```") && !rest.starts_with("~~~")) {
      prose += text[at++];
      continue;
    }
    const auto fence = tagged ? "</sql>" : rest.substr(0, rest.find_first_not_of(rest[0]));
    auto body = rest.substr(tagged ? 5 : fence.size());
    const auto first_line = trim(body.substr(0, body.find('\n')));
    auto tag = first_word(first_line);
    if (is_one_of(tag, kSqlTags) || (!tag.empty() && tag == first_line && !is_one_of(tag, kVerbs))) {
      body.remove_prefix(tag.data() + tag.size() - body.data());
    } else {
      tag = tagged ? "sql" : "";
    }
    const size_t end = closing_fence(body, fence, !trim(body.substr(0, body.find('\n'))).empty());
    blocks.push_back({tag, trim(body.substr(0, end))});
    at = end == kNowhere ? text.size() : body.data() + end + fence.size() - text.data();
  }
  return blocks;
}

/// Without its terminator, where it is a single statement.
std::string tidy(std::string_view text, const Server& server) {
  sql::Splitter splitter(text);
  const auto first = splitter.next(server);
  return std::string(!first ? "" : splitter.next(server) ? trim(text) : first->text);
}

std::string_view statement_in_json(std::string_view text, json::value& holder) {
  if (!text.starts_with('{')) return {};
  holder = parse_json(text).value_or(nullptr);
  for (const auto* key : {"sql", "query", "statement"}) {
    if (member(holder, key).is_string()) return text_of(member(holder, key));
  }
  return {};
}

bool is_prose(std::string_view line) {
  const auto word = first_word(line);
  if (line.starts_with("**") || iequals(word, "assumption") || iequals(word, "explanation")) return true;
  const bool capitalized = word == "I" || (word.size() > 1 && word[0] != lower(word[0]) && word[1] == lower(word[1]));
  const bool ends_sentence = line.ends_with('.') || line.ends_with(':') || line.ends_with('!');
  return capitalized && ends_sentence && !is_one_of(word, kClauses) && line.find(' ') != kNowhere;
}

/// The SQL that `text` starts with: up to a line of prose, or to a terminator that no statement follows.
std::string_view leading_sql(std::string_view text, const Server& server) {
  for (const auto line : split(text, '\n')) {
    if (line.data() == text.data() || !is_prose(trim(line))) continue;
    text = text.substr(0, line.data() - text.data());
    break;
  }
  sql::Splitter splitter(text);
  const auto first = splitter.next(server);
  const auto second = splitter.next(server);
  return first && second && !starts_statement(second->text) ? text.substr(0, second->offset) : text;
}

/// Prose may start with "With" or "Select" too, so only capitals are taken on trust.
std::string_view statement_in_prose(std::string_view text, const Server& server) {
  size_t tried = 0;
  for (size_t at = 0; at < text.size() && tried < kMaxProseStarts; ++at) {
    const size_t before = at == 0 ? kNowhere : text.find_last_not_of(" \t", at - 1);
    const bool in_ticks = at > 0 && text[at - 1] == '`';
    if (text[at] == ' ' || text[at] == '\t') at = std::min(text.find_first_not_of(" \t", at), text.size() - 1);
    const bool may_start = before == kNowhere || text[before] == '\n' || text[before] == ':' || in_ticks ||
                           (text[before] == '.' && before + 1 < at);
    if (!may_start || (!is_letter(text[at]) && text[at] != '(') || !starts_statement(text.substr(at, 200))) continue;
    ++tried;
    auto found = text.substr(at);
    found = in_ticks ? found.substr(0, found.substr(0, found.find('\n')).rfind('`')) : leading_sql(found, server);
    const auto verb = leading_word(found);
    if (trim(found).size() == verb.size()) continue;
    if (verb == upper(verb) || sql::classify(tidy(found, server), server).effect != sql::Effect::unknown) return found;
  }
  return {};
}

/// They have not been checked, so they are counted and not shown.
std::string note_on_others(const std::vector<Block>& blocks, std::string_view taken, const Server& server) {
  const auto others = std::ranges::count_if(blocks, [&](const Block& block) {
    return (block.tag.empty() || is_one_of(block.tag, kSqlTags)) && starts_statement(block.body) &&
           tidy(block.body, server) != taken;
  });
  if (others == 0) return {};
  return fmt::format("The model's reply had {} more SQL {} left out.\n", others,
                     others == 1 ? "block, which is" : "blocks, which are");
}

void sort_prose(std::string_view prose, ReadReply& reply) {
  constexpr std::string_view kLabel = "assumption:";
  std::vector<std::string> lines;
  for (const auto line : split(prose, '\n')) {
    const size_t label = lower(line.substr(0, kLabel.size() + 4)).find(kLabel);
    if (label != kNowhere) {
      const size_t start = line.find_first_not_of("* ", label + kLabel.size());
      if (start != kNowhere) reply.assumption = trim(line.substr(start));
    } else if (!trim(line).empty()) {
      lines.emplace_back(trim(line));
    }
  }
  reply.explanation = join(lines, "\n");
}

}  // namespace

std::string_view without_thinking(std::string_view text) {
  text = trim(without_bom(text));
  for (const std::string tag : {"think>", "thinking>", "reasoning>"}) {
    // Some chat templates write the opening tag themselves.
    if (text.find("</" + tag) != kNowhere || text.starts_with("<" + tag)) return trim(after(text, "</" + tag));
  }
  return text;
}

ReadReply read_reply(std::string_view text, const Server& server) {
  text = without_thinking(text);
  std::string prose;
  auto blocks = blocks_in(text, prose);
  json::value holder;
  if (const auto wrapped = statement_in_json(blocks.empty() ? text : blocks[0].body, holder); !wrapped.empty()) {
    blocks = {{"sql", wrapped}};
    prose = text_of(member(holder, "explanation"));
  }
  auto chosen = std::ranges::find_if(
      blocks, [](const Block& block) { return is_one_of(block.tag, kSqlTags) && starts_statement(block.body); });
  if (chosen == blocks.end()) chosen = std::ranges::find_if(blocks, starts_statement, &Block::body);
  if (chosen == blocks.end()) {
    chosen = std::ranges::find_if(blocks, [](const Block& block) { return is_one_of(block.tag, kSqlTags); });
  }
  ReadReply reply;
  if (chosen != blocks.end()) {
    reply.statement = tidy(chosen->body, server);
    prose.insert(0, note_on_others(blocks, reply.statement, server));
  } else if (const auto found = statement_in_prose(prose, server); blocks.empty() && !found.empty()) {
    reply.statement = tidy(found, server);
    const size_t start = found.data() - prose.data();
    const size_t ticks = start > 0 && prose[start - 1] == '`' && prose[start + found.size()] == '`' ? 1 : 0;
    prose.erase(start - ticks, found.size() + 2 * ticks);
  }
  sort_prose(prose, reply);
  return reply;
}

}  // namespace querent::assistant
