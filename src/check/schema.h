#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"

namespace querent::check {

/// A catalog together with what a script's earlier statements have done to it.
class Schema {
 public:
  explicit Schema(const catalog::Catalog& catalog) : catalog_(catalog), search_path_(catalog.contents().search_path) {}

  const catalog::Catalog& catalog() const { return catalog_; }
  const std::vector<std::string>& search_path() const { return search_path_; }
  /// Where an unqualified table is made.
  std::string_view current() const;

  const catalog::Table* find(std::string_view schema, std::string_view name) const;
  bool is_read(std::string_view schema) const;
  /// The catalog's spelling of a schema whose tables are not known, or null.
  const std::string* unread(std::string_view schema) const;
  bool has_made_function(std::string_view name) const;
  /// A statement that was not understood may have made anything.
  bool is_uncertain() const { return uncertain_; }
  bool checks_references() const { return checks_references_; }

  void put(catalog::Table table);
  void drop(const catalog::Table& table);
  void use(std::string_view schema) { search_path_ = {std::string(schema)}; }
  /// Looks in this schema first.
  void prefer(std::string_view schema) { search_path_.emplace(search_path_.begin(), schema); }
  void empty_schema(std::string_view schema);
  void stop_checking_references() { checks_references_ = false; }
  void add_schema(std::string_view schema) { made_schemas_.emplace_back(schema); }
  void add_function(std::string_view name) { made_functions_.emplace_back(name); }
  void lose_track() { uncertain_ = true; }

 private:
  const std::string* among(const std::vector<std::string>& schemas, std::string_view schema) const;

  const catalog::Catalog& catalog_;
  std::vector<std::string> search_path_;
  /// Null for a table that was dropped.
  std::unordered_map<std::string, const catalog::Table*> changed_;
  std::vector<std::unique_ptr<catalog::Table>> made_tables_;
  std::vector<std::string> made_schemas_;
  std::vector<std::string> made_functions_;
  bool uncertain_ = false;
  bool checks_references_ = true;
};

}  // namespace querent::check
