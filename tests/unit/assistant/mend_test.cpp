#include "assistant/mend.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "catalog/dump.h"

namespace querent::assistant {
namespace {

constexpr std::string_view kSchema = R"(
CREATE TABLE region (region_id INT PRIMARY KEY, name TEXT, climate TEXT);
CREATE TABLE farm (farm_id INT PRIMARY KEY, region_id INT, name TEXT, acres INT,
  FOREIGN KEY (region_id) REFERENCES region (region_id));
CREATE TABLE crop (crop_id INT PRIMARY KEY, kind TEXT, name TEXT, `sown in` TEXT);
CREATE TABLE harvest (harvest_id INT PRIMARY KEY, farm_id INT NOT NULL, crop_id INT NOT NULL, tons INT,
  FOREIGN KEY (farm_id) REFERENCES farm (farm_id), FOREIGN KEY (crop_id) REFERENCES crop (crop_id));
CREATE TABLE road (road_id INT PRIMARY KEY, origin INT, goal INT, miles INT,
  FOREIGN KEY (origin) REFERENCES region (region_id), FOREIGN KEY (goal) REFERENCES region (region_id));
CREATE TABLE mill (mill_id INT PRIMARY KEY, region_id INT, wheels INT,
  FOREIGN KEY (region_id) REFERENCES region (region_id));
CREATE TABLE island (island_id INT PRIMARY KEY, shore TEXT);
)";

std::optional<Mended> mended(std::string_view statement, grounding::Knowledge knowledge = {}) {
  const grounding::Ground ground(catalog::read_dump(kSchema).value(), std::move(knowledge));
  return mend(statement, ground);
}

TEST(Mend, TakesColumnsFromTheirTablesAndJoinsByKeys) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"SELECT h.acres FROM harvest h JOIN farm f ON f.farm_id = h.farm_id",
       "SELECT f.acres FROM harvest h JOIN farm f ON f.farm_id = h.farm_id"},
      {"SELECT tons FROM harvest h ORDER BY h.`sown in`",
       "SELECT tons FROM harvest h\nJOIN crop ON h.crop_id = crop.crop_id ORDER BY crop.`sown in`"},
      {"SELECT name FROM farm WHERE kind = 'oat'",
       "SELECT farm.name FROM farm\nJOIN harvest ON harvest.farm_id = farm.farm_id\n"
       "JOIN crop ON harvest.crop_id = crop.crop_id WHERE kind = 'oat'"},
      {"SELECT COUNT(*) FROM farm WHERE climate IS NULL",
       "SELECT COUNT(*) FROM farm\nLEFT JOIN region ON farm.region_id = region.region_id WHERE climate IS NULL"},
      {"SELECT acres, SUM(tons) FROM farm GROUP BY acres",
       "SELECT acres, SUM(tons) FROM farm\nJOIN harvest ON harvest.farm_id = farm.farm_id GROUP BY acres"},
      {"SELECT 1 FROM crop WHERE kind NOT IN (SELECT climate FROM farm)",
       "SELECT 1 FROM crop WHERE kind NOT IN (SELECT climate FROM farm\nJOIN region ON farm.region_id = "
       "region.region_id)"},
      {"SELECT crop.name FROM harvest", "SELECT crop.name FROM harvest\nJOIN crop ON harvest.crop_id = crop.crop_id"},
      {"SELECT acres FROM farm f JOIN crop c ON f.crop_id = c.crop_id AND (c.kind = 'a' OR f.acres > 1)",
       "SELECT acres FROM farm f\nJOIN harvest ON harvest.farm_id = f.farm_id\n"
       "JOIN crop c ON harvest.crop_id = c.crop_id AND ((c.kind = 'a' OR f.acres > 1))"},
      {"SELECT acres FROM farm JOIN crop ON farm.farm_id = crop.crop_id JOIN harvest ON harvest.farm_id = farm.farm_id",
       "SELECT acres FROM farm\nJOIN harvest ON harvest.farm_id = farm.farm_id\n"
       "JOIN crop ON harvest.crop_id = crop.crop_id"},
      {"SELECT farm_id FROM farm JOIN harvest ON harvest.farm_id = farm.farm_id",
       "SELECT farm.farm_id FROM farm JOIN harvest ON harvest.farm_id = farm.farm_id"},
      {"SELECT kind FROM farm f LEFT JOIN harvest h ON h.farm_id = f.farm_id",
       "SELECT kind FROM farm f LEFT JOIN harvest h ON h.farm_id = f.farm_id\nLEFT JOIN crop ON h.crop_id = "
       "crop.crop_id"},
      {"SELECT name FROM farm WHERE farm_id IN (SELECT farm_id FROM crop)",
       "SELECT name FROM farm WHERE farm_id IN (SELECT farm_id FROM crop\nJOIN harvest ON harvest.crop_id = "
       "crop.crop_id)"},
  };
  for (const auto& [draft, wanted] : cases) EXPECT_EQ(mended(draft).value_or(Mended()).statement, wanted);
}

TEST(Mend, SaysWhatItChanged) {
  EXPECT_THAT(mended("SELECT h.kind FROM harvest h").value_or(Mended()).changes,
              testing::ElementsAre("joined on h.crop_id = crop.crop_id", "wrote crop.kind for h.kind"));
}

TEST(Mend, LeavesWhatItWouldHaveToGuess) {
  for (const auto* draft : {
           "SELECT tons FROM harvest",
           "SELECT name FROM harvest",
           "SELECT shore FROM farm",
           "SELECT kind, nothing FROM harvest",
           "SELECT name FROM farm JOIN region ON region.region_id = farm.region_id",
           "SELECT climate FROM farm a JOIN farm b ON a.acres = b.acres",
           "SELECT acres FROM farm LEFT JOIN crop ON farm.farm_id = crop.crop_id",
           "SELECT acres FROM farm USE INDEX (PRIMARY) JOIN crop ON farm.farm_id = crop.crop_id",
           "SELECT tons FROM farm f JOIN harvest h ON h.farm_id = f.farm_id AND h.crop_id = f.crop_id",
           "SELECT tons FROM harvest h JOIN farm f ON h.farm = f.farm_id AND h.tons = f.acres",
           "SELECT miles FROM region",
           "SELECT crop.climate FROM region",
           "SELECT wheels FROM farm",
           "SELECT c.climate FROM crop c JOIN harvest h ON h.crop_id = c.crop_id",
           "WITH harvest AS (SELECT 1 AS crop_id) SELECT kind FROM harvest",
           "DELETE FROM farm WHERE farm_id IN (SELECT farm_id FROM harvest WHERE kind = 'oat')",
       }) {
    EXPECT_EQ(mended(draft).value_or(Mended()).statement, "") << draft;
  }
}

TEST(Mend, LeavesWhatAJoinWouldChange) {
  for (const auto* draft : {
           "SELECT SUM(acres) FROM farm WHERE tons > 1",
           "SELECT COUNT(*) FROM farm WHERE tons > 1",
           "SELECT DISTINCT * FROM farm WHERE tons > 1",
           "SELECT 1 FROM farm WHERE EXISTS (SELECT 1 FROM harvest WHERE tons = farm.acres AND climate = 1)",
           "SELECT 1 FROM farm f WHERE EXISTS (SELECT 1 FROM harvest WHERE tons = acres AND climate = 1)",
       }) {
    EXPECT_EQ(mended(draft).value_or(Mended()).statement, "") << draft;
  }
}

TEST(Mend, KeepsEveryFilterOfAnyDraft) {
  const grounding::Ground ground(catalog::read_dump(kSchema).value(), {});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases in every run
  const auto any = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  const auto table = [&] { return any({"farm", "crop", "harvest", "region", "(farm)", "mill"}); };
  const auto column = [&] {
    return any({"", "a.", "b.", "farm."}) + any({"farm_id", "crop_id", "region_id", "kind", "tons", "acres", "name"});
  };
  int mends = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string draft = "SELECT " + column() + " FROM ";
    draft += table() + " a" + any({" JOIN ", " LEFT JOIN ", " /* and */ JOIN "});
    draft += table() + " b ON " + column();
    draft += " = " + column() + " AND 77 > 1 WHERE 88 < ";
    draft += column();
    const auto result = mend(draft, ground).value_or(Mended());
    if (result.statement.empty()) continue;
    ++mends;
    EXPECT_THAT(result.statement, testing::AllOf(testing::HasSubstr("77 > 1"), testing::HasSubstr("88 <"))) << draft;
    EXPECT_FALSE(result.changes.empty()) << draft;
  }
  EXPECT_GT(mends, 20);
}

TEST(Mend, NeverJoinsThroughWhatIsHidden) {
  EXPECT_FALSE(mended("SELECT name FROM farm WHERE kind = 'oat'", {.hide = {"harvest"}}));
}

}  // namespace
}  // namespace querent::assistant
