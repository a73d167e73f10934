#include "catalog/catalog.h"

#include "base/text.h"

namespace querent::catalog {

Catalog::Catalog(Contents contents) : contents_(std::move(contents)) {
  by_name_.reserve(contents_.tables.size());
  for (size_t i = 0; i < contents_.tables.size(); ++i) {
    by_name_.emplace(key(contents_.tables[i].schema, contents_.tables[i].name), i);
  }
  for (size_t i = 0; i < contents_.functions.size(); ++i) {
    functions_by_name_.emplace(fold_case(contents_.functions[i].name), i);
  }
}

std::vector<const Function*> Catalog::functions_named(std::string_view name) const {
  std::vector<const Function*> found;
  for (auto [entry, end] = functions_by_name_.equal_range(fold_case(name)); entry != end; ++entry) {
    found.push_back(&contents_.functions[entry->second]);
  }
  return found;
}

const Table* Catalog::find(std::string_view schema, std::string_view name) const {
  const auto find_in = [&](std::string_view place) -> const Table* {
    const auto found = by_name_.find(key(place, name));
    return found == by_name_.end() ? nullptr : &contents_.tables[found->second];
  };
  if (!schema.empty()) return find_in(schema);
  for (const std::string& place : contents_.search_path) {
    if (const Table* table = find_in(place)) return table;
  }
  return nullptr;
}

std::string Catalog::display_name(const Table& table) const {
  return find("", table.name) == &table ? table.name : table.schema + "." + table.name;
}

std::string Catalog::key(std::string_view schema, std::string_view name) const {
  std::string key = std::string(schema) + '\0' + std::string(name);
  const bool exact = server().engine == Engine::postgres ||
                     (server().engine == Engine::mysql && server().lower_case_table_names == 0 &&
                      !iequals(schema, "information_schema"));
  return exact ? key : fold_case(key);
}

}  // namespace querent::catalog
