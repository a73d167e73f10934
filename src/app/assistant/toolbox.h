#pragma once

#include "app/assistant/grounds.h"
#include "assistant/investigation.h"

namespace querent::app {

/// What a model may do with one database. Each result is fit for a model to see.
class Toolbox {
 public:
  Toolbox(gate::Caller caller, const Subject& subject, std::shared_ptr<Grounded> grounded, gate::Budget budget)
      : caller_(std::move(caller)), subject_(subject), grounded_(std::move(grounded)), budget_(budget) {}

  Result<json::object> use(const assistant::UseTool& use);

  json::object find_tables(const std::string& question, size_t limit);
  json::object describe_tables(const std::vector<std::string>& names) const;
  Result<json::object> query(std::string_view sql, bool plan_only = false);
  Result<json::object> reading(ReadingKind kind);

  const gate::Budget& budget_left() const { return budget_; }

  /// Those taken so far, as the server gave them.
  const std::vector<Reading>& readings() const { return readings_; }

 private:
  const grounding::Ground& ground() const { return grounded_->ground(); }
  const catalog::Table* table_named(std::string_view name) const;
  Result<json::object> profile(std::string_view table_name);

  gate::Caller caller_;
  const Subject& subject_;
  std::shared_ptr<Grounded> grounded_;
  gate::Budget budget_;
  std::vector<Reading> readings_;
};

/// Fails for a schema that was read from a dump.
Result<> require_database(const Subject& subject);

}  // namespace querent::app
