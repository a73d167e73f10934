#include "app/schema_json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

std::string heading(const catalog::Catalog& catalog, const catalog::Table& table) {
  std::vector<std::string> facts{table.kind == catalog::TableKind::view ? "view" : "table"};
  if (table.rows_estimate) facts.push_back(fmt::format("an estimated {} rows", *table.rows_estimate));
  if (table.size_bytes) facts.push_back(fmt::format("{} KiB", *table.size_bytes / 1024));
  return fmt::format("{} ({}){}\n", styled(printable(catalog.display_name(table)), Style::bold), join(facts, ", "),
                     table.comment.empty() ? "" : "  -- " + printable(table.comment));
}

std::string describe(const catalog::Column& column) {
  std::string line = column.name + " " + column.type;
  if (column.primary_key) line += ", primary key";
  if (!column.nullable) line += ", not null";
  if (column.default_value)
    line += fmt::format(", default {0}{1}{0}", column.default_is_expression ? "" : "'", *column.default_value);
  return column.comment.empty() ? line : line + "  -- " + column.comment;
}

std::string describe(const catalog::Catalog& catalog, const catalog::Table& table) {
  std::string text = heading(catalog, table);
  const auto add = [&](const std::string& line) { text += "  " + printable(line) + "\n"; };
  if (table.columns.empty()) add("(its columns could not be read)");
  for (const catalog::Column& column : table.columns) add(describe(column));
  for (const catalog::ForeignKey& key : table.foreign_keys) {
    add(fmt::format("foreign key ({}) -> {}{} ({})", join(key.columns, ", "),
                    key.ref_schema == table.schema ? "" : key.ref_schema + ".", key.ref_table,
                    join(key.ref_columns, ", ")));
  }
  for (const catalog::Index& index : table.indexes) {
    if (!index.primary)
      add(fmt::format("{}index {} ({})", index.unique ? "unique " : "", index.name, join(index.columns, ", ")));
  }
  return text + "\n";
}

Status print_schema(Context& context) {
  const app::DatabasePtr database = TRY(context.database());
  catalog::Contents contents = TRY(database->gate().read_schema(Context::caller()));
  formats::Output output = context.json ? standard_output() : formats::Output(print);
  if (context.json) {
    TRY(app::write_schema(contents, output));
    output.text += '\n';
  } else {
    for (const std::string& gap : contents.gaps) tell("querent: " + gap);
    if (contents.tables.empty()) tell("The account sees no tables here.");
    const catalog::Catalog catalog(std::move(contents));
    for (const catalog::Table& table : catalog.tables()) output.text += describe(catalog, table);
  }
  TRY(output.flush());
  return 0;
}

}  // namespace

void add_schema_command(Commands& commands) {
  commands.push_back({"schema", "Read the schema afresh and print it", {}, print_schema});
}

}  // namespace querent::cli
