#include "app/schema_json.h"

#include "base/text.h"
#include "formats/values.h"

namespace querent::app {
namespace {

/// Writes straight into the output: a tree of a large schema would cost more than reading it does.
class Writer {
 public:
  explicit Writer(std::string& text) : text_(text) {}

  Writer& raw(std::string_view json) {
    text_ += json;
    return *this;
  }
  Writer& flag(bool value) { return raw(value ? "true" : "false"); }
  Writer& number(std::optional<int64_t> value) { return raw(value ? std::to_string(*value) : "null"); }
  Writer& string(std::string_view value) {
    formats::append_json(text_, text_cell(value));
    return *this;
  }

  template <typename T>
  Writer& list(const std::vector<T>& items) {
    raw("[");
    for (const T& item : items) raw(&item == items.data() ? "" : ",").write(item);
    return raw("]");
  }

  void write(const std::string& name) { string(name); }

  void write(const catalog::Column& column) {
    raw(R"({"name":)").string(column.name).raw(R"(,"type":)").string(column.type);
    raw(R"(,"nullable":)").flag(column.nullable).raw(R"(,"primaryKey":)").flag(column.primary_key);
    raw(R"(,"comment":)").string(column.comment).raw(R"(,"default":)");
    column.default_value ? string(*column.default_value) : raw("null");
    if (column.default_is_expression) raw(R"(,"defaultIsExpression":true)");
    if (column.auto_increment) raw(R"(,"autoIncrement":true)");
    if (column.generated) raw(R"(,"generated":true)");
    raw("}");
  }

  void write(const catalog::ForeignKey& key) {
    raw(R"({"name":)").string(key.name).raw(R"(,"columns":)").list(key.columns);
    raw(R"(,"refSchema":)").string(key.ref_schema).raw(R"(,"refTable":)").string(key.ref_table);
    raw(R"(,"refColumns":)").list(key.ref_columns).raw("}");
  }

  void write(const catalog::Index& index) {
    raw(R"({"name":)").string(index.name).raw(R"(,"columns":)").list(index.columns);
    raw(R"(,"unique":)").flag(index.unique).raw(R"(,"primary":)").flag(index.primary);
    raw(R"(,"method":)").string(index.method).raw("}");
  }

  void write(const catalog::Table& table) {
    raw(R"({"schema":)").string(table.schema).raw(R"(,"name":)").string(table.name);
    raw(R"(,"kind":)").string(table.kind == catalog::TableKind::view ? "view" : "table");
    raw(R"(,"comment":)").string(table.comment).raw(R"(,"rowsEstimate":)").number(table.rows_estimate);
    raw(R"(,"sizeBytes":)").number(table.size_bytes).raw(R"(,"columns":)").list(table.columns);
    raw(R"(,"foreignKeys":)").list(table.foreign_keys).raw(R"(,"indexes":)").list(table.indexes).raw("}");
  }

 private:
  std::string& text_;
};

}  // namespace

Result<> write_schema(const catalog::Contents& schema, formats::Output& output) {
  Writer writer(output.text);
  writer.raw(R"({"type":)").string(name(schema.server.engine)).raw(R"(,"server":)").string(describe(schema.server));
  writer.raw(R"(,"searchPath":)").list(schema.search_path).raw(R"(,"gaps":)").list(schema.gaps).raw(R"(,"tables":[)");
  for (const catalog::Table& table : schema.tables) {
    writer.raw(&table == schema.tables.data() ? "" : ",").write(table);
    TRY(output.flush_if_full());
  }
  writer.raw("]}");
  return {};
}

}  // namespace querent::app
