#include "check/schema.h"

#include <algorithm>

#include "base/text.h"

namespace querent::check {

std::string_view Schema::current() const {
  const auto own = std::ranges::find_if(search_path_, [](const std::string& schema) { return schema != "pg_catalog"; });
  return own == search_path_.end() ? std::string_view() : *own;
}

const catalog::Table* Schema::find(std::string_view schema, std::string_view name) const {
  const auto find_in = [&](std::string_view place) {
    const auto changed = changed_.empty() ? changed_.end() : changed_.find(catalog_.key(place, name));
    if (changed != changed_.end()) return changed->second;
    return place.empty() ? nullptr : catalog_.find(place, name);
  };
  if (!schema.empty() || search_path_.empty()) return find_in(schema);
  for (const std::string& place : search_path_) {
    if (const catalog::Table* table = find_in(place)) return table;
  }
  return nullptr;
}

const std::string* Schema::among(const std::vector<std::string>& schemas, std::string_view schema) const {
  const std::string wanted = catalog_.key(schema, "");
  const auto found =
      std::ranges::find_if(schemas, [&](const std::string& name) { return catalog_.key(name, "") == wanted; });
  return found == schemas.end() ? nullptr : &*found;
}

bool Schema::is_read(std::string_view schema) const {
  return among(catalog_.contents().read_schemas, schema) != nullptr || among(made_schemas_, schema) != nullptr;
}

const std::string* Schema::unread(std::string_view schema) const {
  return among(catalog_.contents().unread_schemas, schema);
}

bool Schema::has_made_function(std::string_view name) const {
  return std::ranges::any_of(made_functions_, [name](const std::string& made) { return iequals(made, name); });
}

void Schema::put(catalog::Table table) {
  const catalog::Table* kept = made_tables_.emplace_back(std::make_unique<catalog::Table>(std::move(table))).get();
  changed_[catalog_.key(kept->schema, kept->name)] = kept;
}

void Schema::empty_schema(std::string_view schema) {
  for (const catalog::Table& table : catalog_.tables()) {
    if (table.schema == schema) drop(table);
  }
  for (const auto& table : made_tables_) {
    if (table->schema == schema) drop(*table);
  }
}

void Schema::drop(const catalog::Table& table) { changed_[catalog_.key(table.schema, table.name)] = nullptr; }

}  // namespace querent::check
