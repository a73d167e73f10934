#include "catalog/dump.h"

#include <gmock/gmock.h>

namespace querent::catalog {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Dump, ReadsColumnsAndKeys) {
  const auto catalog = read_dump(
      "CREATE TABLE c (p INT UNSIGNED NOT NULL AUTO_INCREMENT, q VARCHAR(9) DEFAULT 'NULL' COMMENT 'it''s', "
      "r ENUM('A','b') DEFAULT NULL, s DATETIME DEFAULT NOW()) COMMENT='About';\n"
      "ALTER TABLE c ADD PRIMARY KEY (p), ADD CONSTRAINT k FOREIGN KEY (q, p) REFERENCES b (x, y);");
  const Table& table = *catalog->find("", "c");
  EXPECT_EQ(table.comment, "About");
  EXPECT_EQ(table.columns[0].type, "int unsigned");
  EXPECT_TRUE(table.columns[0].primary_key && table.columns[0].auto_increment && !table.columns[0].nullable);
  EXPECT_EQ(table.columns[1].default_value, "NULL");
  EXPECT_EQ(table.columns[1].comment, "it's");
  EXPECT_EQ(table.columns[2].type, "enum('A','b')");
  EXPECT_EQ(table.columns[2].default_value, std::nullopt);
  EXPECT_TRUE(table.columns[3].default_is_expression);
  EXPECT_THAT(table.foreign_keys.at(0).columns, ElementsAre("q", "p"));
  EXPECT_THAT(table.foreign_keys.at(0).ref_columns, ElementsAre("x", "y"));
}

TEST(Dump, FollowsTheScript) {
  const auto catalog = read_dump(
      "-- Server version\t10.11.6-MariaDB\nUSE a; CREATE TABLE gone (x INT); DROP TABLE gone; CREATE TABLE t (x INT);"
      "USE b; CREATE TABLE old LIKE a.t; RENAME TABLE old TO u; CREATE VIEW v AS SELECT *, x + 1 AS y FROM u;");
  EXPECT_EQ(catalog->server().flavor, Flavor::mariadb);
  EXPECT_THAT(catalog->contents().read_schemas, ElementsAre("a", "b"));
  EXPECT_EQ(catalog->tables().size(), 3);
  EXPECT_EQ(catalog->find("", "v")->columns.size(), 2);
}

TEST(Dump, SaysWhatItCouldNotRead) {
  const auto catalog = read_dump("CREATE TABLE a (x INT);\nCREATE TABLE b (x WHATEVER);");
  EXPECT_THAT(catalog->contents().gaps, ElementsAre(HasSubstr("line 2")));
  EXPECT_TRUE(catalog->find("", "b")->columns.empty());
  EXPECT_THAT(read_dump("hello").error().message, HasSubstr("no table"));
}

}  // namespace
}  // namespace querent::catalog
