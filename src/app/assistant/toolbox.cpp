#include "app/assistant/toolbox.h"

#include <algorithm>

#include "app/operate.h"
#include "assistant/exposure.h"
#include "base/text.h"
#include "formats/values.h"
#include "sql/quote.h"
#include "sql/redact.h"

namespace querent::app {
namespace {

constexpr size_t kTablesInspected = 4;
constexpr size_t kColumnsProfiled = 40;
/// Below this, the words of a question find its tables well enough.
constexpr size_t kTablesForMeaning = 50;

using Row = std::vector<RowSet::Value>;

bool is_about_hidden(const RowSet& rows, const Row& row, const grounding::Hiding& hiding) {
  const auto& schema = rows.at(row, "schema").bytes;
  const auto& table = rows.at(row, "table").bytes;
  return !table.empty() && (hiding.hides_table(schema, table) || hiding.may_name_hidden(rows.at(row, "columns").bytes));
}

RowSet fit_for_model(RowSet rows, const grounding::Ground& ground) {
  const auto& hiding = ground.hiding();
  std::erase_if(rows.rows, [&](const Row& row) { return is_about_hidden(rows, row, hiding); });
  for (auto& row : rows.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].kind != ValueKind::text) continue;
      auto& text = row[i].bytes;
      if (rows.columns[i].name == "statement") {
        text = hiding.may_name_hidden(text) ? "[hidden]" : sql::without_literals(text, ground.catalog().server());
      }
      text = hiding.redact(text);
    }
  }
  return rows;
}

std::string describe_index(const catalog::Index& index) {
  return fmt::format("{}{} ({})", index.unique ? "unique " : "", index.name, join(index.columns, ", "));
}

}  // namespace

Result<> require_database(const Subject& subject) {
  if (subject.database) return {};
  return fail(Errc::usage, "this needs a database, and a dump is only a schema: use --db");
}

Result<json::object> Toolbox::use(const assistant::UseTool& use) {
  switch (use.tool) {
    using enum assistant::Tool;
    case inspect_schema: {
      if (table_named(use.argument) != nullptr) return describe_tables({use.argument});
      std::vector<std::string> names;

      const json::value found = find_tables(use.argument, kTablesInspected);
      for (const auto& table : items_of(member(found, "tables"))) names.emplace_back(text_of(member(table, "name")));
      return describe_tables(names);
    }
    case run_read_query: return query(use.argument);
    case inspect_plan: return query(use.argument, true);
    case profile_table: return profile(use.argument);
    case take_reading:
      for (const auto& known : kReadings) {
        if (!iequals(known.key, use.argument)) continue;
        // Its few fixed queries count as one statement.
        TRY(gate::spend_statement(budget_));
        const auto start = Clock::now();
        auto taken = reading(known.kind);
        budget_.database_time -= since(start);
        return taken;
      }
      return fail(Errc::usage, "there is no such reading");
    case write_report: break;
  }
  return fail(Errc::usage, "there is no such tool");
}

const catalog::Table* Toolbox::table_named(std::string_view name) const {
  std::string bare(name);
  std::erase_if(bare, [](char c) { return c == '`' || c == '"'; });
  const auto& catalog = ground().catalog();
  if (const auto* table = catalog.find({}, name)) return table;
  const auto found = std::ranges::find_if(catalog.tables(), [&](const catalog::Table& table) {
    return iequals(catalog.display_name(table), bare) || iequals(table.schema + "." + table.name, bare);
  });
  return found == catalog.tables().end() ? nullptr : &*found;
}

json::object Toolbox::find_tables(const std::string& question, size_t limit) {
  const auto& catalog = ground().catalog();
  const bool many = catalog.tables().size() > kTablesForMeaning && !trim(question).empty();
  const auto meaning =
      many ? grounded_->meaning_of(question, [](const Progress&) {}, caller_.stop) : grounding::Meaning();
  auto order = ground().ranking().rank(question, meaning);
  order.resize(std::min(order.size(), limit));
  return {{"tables", json_array(order, [&](size_t place) {
             const auto& table = catalog.tables()[place];
             return json::object{{"name", catalog.display_name(table)},
                                 {"kind", table.kind == catalog::TableKind::view ? "view" : "table"},
                                 {"comment", table.comment},
                                 {"rowsEstimate", or_null(table.rows_estimate)}};
           })}};
}

json::object Toolbox::describe_tables(const std::vector<std::string>& names) const {
  json::array tables;
  json::array unknown;
  for (const auto& name : names) {
    const auto* table = table_named(name);
    if (table == nullptr) {
      unknown.emplace_back(ground().hiding().redact(name));
      continue;
    }
    tables.push_back(json::object{{"name", ground().catalog().display_name(*table)},
                                  {"ddl", trim(ground().describe(table - ground().catalog().tables().data()))},
                                  {"indexes", json_array(table->indexes, describe_index)},
                                  {"rowsEstimate", or_null(table->rows_estimate)}});
  }
  return {{"tables", std::move(tables)}, {"unknown", std::move(unknown)}};
}

Result<json::object> Toolbox::query(std::string_view sql, bool plan_only) {
  TRY(require_database(subject_));
  if (const auto open = assistant::require_unhidden(sql, grounded_->full(), ground().catalog(), ground().hiding());
      !open) {
    // Handed to the gate as not understood, so that the refusal is audited like any other.
    std::ignore =
        subject_.database->gate().read_query(caller_, sql, {.reason = "it may read something hidden"}, budget_);
    return fail(open.error());
  }
  auto& database = *subject_.database;
  auto rows = plan_only ? database.read_plan(caller_, sql, budget_) : database.read_query(caller_, sql, budget_);
  if (!rows) return fail(Error{rows.error().code, ground().hiding().redact(rows.error().message)});
  return formats::to_json(*rows);
}

Result<json::object> Toolbox::profile(std::string_view table_name) {
  const auto* table = table_named(table_name);
  if (table == nullptr) return fail(Errc::not_found, "there is no such table");
  const auto columns = std::span(table->columns).first(std::min(table->columns.size(), kColumnsProfiled));
  const auto& server = ground().catalog().server();
  std::string sql = "SELECT COUNT(*)";
  for (const auto& column : columns) {
    // Some types, such as PostgreSQL's json, can be compared only as text.
    const auto name = sql::quote_name(column.name, server);
    const auto comparable = server.engine == Engine::postgres ? fmt::format("CAST({} AS text)", name) : name;
    sql += fmt::format(", COUNT(*) - COUNT({}), COUNT(DISTINCT {})", name, comparable);
  }
  const json::value counted = TRY(query(sql + " FROM " + ground().name_of(table - ground().catalog().tables().data())));
  if (items_of(member(counted, "rows")).empty()) return fail(Errc::rejected, "the counts did not fit the budget");
  const auto& counts = items_of(items_of(member(counted, "rows")).front());
  json::array rows;
  for (size_t i = 0; i < columns.size(); ++i)
    rows.push_back(json::array{columns[i].name, counts.at(2 * i + 1), counts.at(2 * i + 2)});
  auto profile = formats::to_json(RowSet{.columns = {{"column"}, {"nulls"}, {"distinctValues"}},
                                         .truncated = columns.size() < table->columns.size()});
  profile["rows"] = std::move(rows);
  profile["tableRows"] = counts.at(0);
  return profile;
}

Result<json::object> Toolbox::reading(ReadingKind kind) {
  TRY(require_database(subject_));
  const auto& taken = readings_.emplace_back(TRY(app::take_reading(caller_, *subject_.database, kind)));
  auto rows = fit_for_model(taken.rows.value_or(RowSet()), ground());
  rows.truncated = rows.truncated || rows.rows.size() > budget_.statement_rows;
  rows.rows.resize(std::min(rows.rows.size(), budget_.statement_rows));
  auto result = taken.rows ? formats::to_json(rows) : json::object();
  result["unmeasured"] = json_array(taken.unmeasured, [&](const Unmeasured& gap) {
    return json::object{{"figure", gap.figure}, {"cause", ground().hiding().redact(gap.cause)}};
  });
  return result;
}

}  // namespace querent::app
