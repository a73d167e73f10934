#include "app/assistant/knowledge_file.h"

#include <algorithm>

#include "base/text.h"
#include "system/files.h"
#include "system/toml.h"

namespace querent::app {
namespace {

constexpr size_t kMaxBytes = 16 << 20;

/// TOML reads an unquoted `orders.total` as a table within a table, which here means the same as the quoted key.
Result<> read_texts(const json::value& value, const std::string& name, std::map<std::string, std::string>& texts) {
  if (value.is_string() && !name.empty()) {
    texts[name] = text_of(value);
    return {};
  }
  if (!value.is_object()) return fail(Errc::usage, "the note or term '{}' must be a text", name);
  for (const auto& [key, inner] : value.as_object()) {
    TRY(read_texts(inner, (name.empty() ? "" : name + ".") + std::string(key), texts));
  }
  return {};
}

Result<> read_section(std::string_view key, const json::value& value, grounding::Knowledge& knowledge) {
  if (key == "notes") return read_texts(value, "", knowledge.notes);
  if (key == "glossary") return read_texts(value, "", knowledge.glossary);
  if (key != "hide" && key != "examples")
    return fail(Errc::usage, "'{}' is not hide, notes, glossary or examples", key);
  if (!value.is_array()) return fail(Errc::usage, "{} must be a list", key);
  for (const auto& item : value.as_array()) {
    if (key == "hide") {
      const auto parts = split(text_of(item), '.');
      if (trim(text_of(item)).empty() || parts.size() > 3 || std::ranges::count(parts, "") > 0) {
        return fail(Errc::usage, "{} is not a pattern such as \"table\" or \"table.column\"", to_text(item));
      }
      knowledge.hide.emplace_back(text_of(item));
    } else if (member(item, "question").is_string() && member(item, "sql").is_string() &&
               item.as_object().size() == 2) {
      knowledge.examples.push_back(
          {std::string(text_of(member(item, "question"))), std::string(text_of(member(item, "sql")))});
    } else {
      return fail(Errc::usage, "an example has a question, its sql, and nothing else");
    }
  }
  return {};
}

Result<grounding::Knowledge> parse(std::string_view text, const std::filesystem::path& path) {
  if (text.size() > kMaxBytes) return fail(Errc::too_large, "{} is larger than 16 MiB", path.string());
  const auto document = TRY(system::parse_toml(text, path.string()));
  grounding::Knowledge knowledge;
  for (const auto& [key, value] : document.as_object()) {
    if (const auto read = read_section(key, value, knowledge); !read) {
      return fail(Errc::usage, "{}: {}", path.string(), read.error().message);
    }
  }
  return knowledge;
}

json::object object_of(const std::map<std::string, std::string>& texts) {
  json::object object;
  for (const auto& [key, text] : texts) object[key] = text;
  return object;
}

}  // namespace

Result<std::string> KnowledgeFile::read() const {
  std::error_code error;
  if (!named_ && !std::filesystem::exists(path_, error) && !error) return "";
  return system::read_text_file(path_);
}

Result<std::shared_ptr<const grounding::Knowledge>> KnowledgeFile::current() {
  const std::lock_guard lock(mutex_);
  if (auto text = TRY(read()); !parsed_ || text != text_) {
    parsed_ = std::make_shared<const grounding::Knowledge>(TRY(parse(text, path_)));
    text_ = std::move(text);
  }
  return parsed_;
}

Result<json::object> KnowledgeFile::describe() {
  json::object described{{"path", path_.string()}, {"text", TRY(read())}};
  const auto knowledge = current();
  // The text is given even so, for its editor to mend.
  if (!knowledge) described["error"] = to_json(knowledge.error());
  const auto& known = knowledge ? **knowledge : grounding::Knowledge();
  described["notes"] = object_of(known.notes);
  described["glossary"] = object_of(known.glossary);
  described["hide"] = json_strings(known.hide);
  described["examples"] = json_array(known.examples, [](const grounding::Example& example) {
    return json::object{{"question", example.question}, {"sql", example.sql}};
  });
  return described;
}

Result<> KnowledgeFile::replace(std::string_view text) {
  const std::lock_guard lock(mutex_);
  TRY(parse(without_bom(text), path_));
  if (!named_) TRY(system::make_private_folder(path_.parent_path()));
  return system::write_file(path_, text, system::Readers::anyone);
}

Result<> KnowledgeFile::add(const grounding::Example& example) {
  if (trim(example.question).empty() || trim(example.sql).empty())
    return fail(Errc::usage, "an example needs a question and its sql");
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(TRY(current())->examples, example) > 0) return {};
  // Appending keeps the file's comments and order. A JSON string is a TOML one too.
  return replace(fmt::format("{}\n[[examples]]\nquestion = {}\nsql = {}\n", text_,
                             to_text(json::string(example.question)), to_text(json::string(example.sql))));
}

}  // namespace querent::app
