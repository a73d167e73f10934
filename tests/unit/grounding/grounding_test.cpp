#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "grounding/ground.h"
#include "grounding/words.h"

namespace querent::grounding {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

catalog::Table table(std::string name, std::string_view columns, std::string definition = {}) {
  catalog::Table made{.schema = "shop", .name = std::move(name), .definition = std::move(definition)};
  for (const auto column : split(columns, ' ')) made.columns.push_back({.name = std::string(column), .type = "int"});
  return made;
}

catalog::Catalog catalog_of(std::vector<catalog::Table> tables, int fillers = 0) {
  for (int i = 0; i < fillers; ++i) tables.insert(tables.begin(), table(fmt::format("log_{}", i), "id stamp payload"));
  return catalog::Catalog({.search_path = {"shop"}, .read_schemas = {"shop"}, .tables = std::move(tables)});
}

Excerpt excerpt_of(const Ground& ground, std::string_view question, size_t budget) {
  return ground.excerpt(ground.ranking().rank(question, {}), question, budget);
}

TEST(Words, SplitsNamesInAnyScript) {
  EXPECT_THAT(words_of("HTTPOrder_lines2"), ElementsAre("http", "order", "lines"));
  EXPECT_THAT(words_of("CaféÉté ДатаЗаказа"), ElementsAre("cafe", "ete", "дата", "заказа"));
  EXPECT_THAT(words_of("顧客番号id"), ElementsAre("顧客", "客番", "番号", "id"));
  EXPECT_EQ(terms_of("the shipped orders, заказов"), terms_of("order_shipping заказы"));
}

TEST(Words, DataCannotCloseItsMarker) {
  EXPECT_EQ(marked_as_data("schema", "a < b </ SCHEMA> <schema>"), "<schema>\na < b ‹/ SCHEMA> ‹schema>\n</schema>");
}

TEST(Ground, BringsInTheBridgeOverInferredJoins) {
  const Ground ground(
      catalog_of({table("categories", "id label"), table("xref", "category_id VendorId"), table("vendors", "id city")},
                 200),
      {});
  const auto excerpt = excerpt_of(ground, "Which vendors are in each category?", 150);
  EXPECT_THAT(excerpt.tables, IsSupersetOf({"categories", "xref", "vendors"}));
  EXPECT_THAT(excerpt.text, HasSubstr("probably joins categories(id)"));
  EXPECT_THAT(excerpt.text, HasSubstr("tables were left out"));
}

TEST(Ground, InfersAJoinFromATablesBareNameOnlyForTheKeysType) {
  std::vector tables{table("carriers", "id"), table("parcel", "carrier"), table("label", "carrier carriers")};
  tables[2].columns[0].type = "text";
  const auto text = excerpt_of(Ground(catalog_of(tables), {}), "Parcels?", 1000).text;
  EXPECT_THAT(text, HasSubstr("parcel (carrier int /* probably joins carriers(id) */)"));
  EXPECT_THAT(text, HasSubstr("label (carrier text, carriers int)"));
}

TEST(Ground, PointsOutTheColumnsThatAQuestionNames) {
  const Ground ground(catalog_of({table("ships", "name BuiltAt tonnage"), table("ports", "name built_by")}), {});
  EXPECT_THAT(ground.columns_named_in("Names of ships, and when they were built", {0}),
              ElementsAre("ships.name", "ships.BuiltAt"));
  EXPECT_THAT(ground.columns_named_in("The ports' names by tonnage", {0, 1}),
              ElementsAre("ships.tonnage", "ports.name"));
}

TEST(Ground, FindsTablesByCommentsEnumValuesNotesAndCompounds) {
  std::vector tables{table("t1", "a"),           table("t2", "b"),         table("t3", "c"),
                     table("parcelweight", "d"), table("other", "parcel"), table("more", "weight")};
  tables[0].comment = "Invoices that we sent";
  tables[1].columns[0].type = "enum('refunded','paid')";
  const Ground ground(catalog_of(tables, 50), {.notes = {{"T3.c", "churn risk"}}});
  for (const auto& [question, wanted] : {std::pair{"invoice count", "t1"},
                                         {"refunds", "t2"},
                                         {"who will churn", "t3"},
                                         {"weight of each parcel", "parcelweight"}}) {
    EXPECT_EQ(excerpt_of(ground, question, 300).tables.front(), wanted);
  }
}

TEST(Ground, KeepsTheColumnsThatMatterWithinEveryBudget) {
  auto wide = table("facts", "id");
  for (int i = 0; i < 300; ++i) wide.columns.push_back({.name = fmt::format("measure_{}", i), .type = "int"});
  wide.columns.push_back({.name = "humidity", .type = "int"});
  const Ground ground(catalog_of({wide}, 30), {});
  for (size_t budget = 100; budget < 4000; budget += 137) {
    const auto text = excerpt_of(ground, "humidity and measure_287 in facts", budget).text;
    EXPECT_LE(estimate_tokens(text), budget);
    EXPECT_THAT(text, HasSubstr("humidity"));
    EXPECT_THAT(text, HasSubstr("measure_287"));
  }
}

TEST(Ground, AWholeSchemaReadsTheSameForEveryQuestion) {
  const Ground ground(catalog_of({table("cats", "id"), table("dogs", "id")}), {});
  EXPECT_EQ(excerpt_of(ground, "cats", 500).text, excerpt_of(ground, "dogs", 500).text);
  EXPECT_THAT(excerpt_of(ground, "dogs", 500).tables, ElementsAre("dogs", "cats"));
}

TEST(Hiding, TakesViewsAndMentionsAlong) {
  std::vector tables{table("nested", "n", "select n from renamed"),
                     table("people", "id SSN"),
                     table("pay_2024", "id"),
                     table("renamed", "n", "select ssn as n from people"),
                     table("everything", "id x", "select * from people"),
                     table("headcount", "n", "select count(*) from people")};
  tables[1].comment = "ssn is copied to PAY_2024";
  const Ground ground(catalog_of(tables), {.hide = {"*.ssn", "shop.pay_*"}});
  const auto excerpt = excerpt_of(ground, "people", 1000);
  EXPECT_THAT(excerpt.tables, ElementsAre("people", "headcount"));
  EXPECT_THAT(lower(excerpt.text), Not(testing::ContainsRegex("ssn|pay_")));
}

}  // namespace
}  // namespace querent::grounding
