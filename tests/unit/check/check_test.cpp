#include "check/check.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "check/reach.h"
#include "library.h"
#include "sql/parse.h"

namespace querent::check {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Report checked(std::string_view text, std::string_view engine = "mysql") {
  return check_statement(text, library(engine));
}

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

std::vector<json::value> cases(const std::string& name) {
  std::vector<json::value> all;
  const std::string text = fixture(name);
  for (const std::string_view line : split(trim(text), '\n')) all.push_back(*parse_json(line));
  return all;
}

TEST(Check, AgreesWithMysqlOnNames) {
  for (const json::value& known : cases("names.jsonl")) {
    const std::string_view kind = text_of(member(known, "kind"));
    const Report report = checked(text_of(member(known, "sql")));
    EXPECT_EQ(report.findings.empty() ? "" : report.findings.front().kind, kind) << to_text(known);
  }
}

TEST(Check, KnowsWhatIsReadOnly) {
  for (const json::value& known : cases("read_only.jsonl")) {
    EXPECT_EQ(checked(text_of(member(known, "sql"))).read_only, is_true(member(known, "read_only"))) << to_text(known);
  }
  EXPECT_THAT(checked("SELECT volume_on_shelf(1)").not_read_only_reason, HasSubstr("stored function"));
  EXPECT_FALSE(checked("SELECT sys.format_time(1)").read_only);
  EXPECT_FALSE(check_without_schema("SELECT f(1)", {}).read_only);
}

TEST(Check, ReportsEveryFindingAtItsPlace) {
  EXPECT_THAT(checked("SELECT 'é', titel,\r\n  nope() FROM book").findings,
              ElementsAre(AllOf(Field(&Finding::name, "titel"), Field(&Finding::line, 1), Field(&Finding::column, 13)),
                          AllOf(Field(&Finding::name, "nope"), Field(&Finding::line, 2), Field(&Finding::column, 3))));
  EXPECT_THAT(checked("SHOW INDEX FROM book FROM nowhere").findings,
              ElementsAre(AllOf(Field(&Finding::offset, 16), Field(&Finding::length, 4))));
  EXPECT_EQ(checked("SELECT a, b, COUNT(*) FROM nope WHERE c = 1").findings.size(), 1);
}

TEST(Check, SuggestsWhatMendsTheStatement) {
  for (std::string text :
       {"SELECT b.titel FROM book b", "SELECT firstName FROM reader", "SELECT title FROM Books",
        "SELECT v.title FROM book b JOIN volume v USING (book_id)", "SELECT book_id FROM book, volume",
        "SELECT strftime(born, '%Y') FROM reader", "SELECT lenght(title) FROM book",
        "SELECT CAST(length AS INTEGER) FROM book", "SELECT 1 AS rank", "SELECT * FROM (SELECT 1)"}) {
    const Report report = checked(text);
    ASSERT_EQ(report.findings.size(), 1) << text;
    const Finding& finding = report.findings.front();
    ASSERT_FALSE(finding.suggestions.empty()) << text;
    text.replace(finding.offset, finding.length, finding.suggestions.front());
    EXPECT_THAT(checked(text).findings, IsEmpty()) << text;
  }
  EXPECT_THAT(checked("SELECT TOP 5 title FROM book").findings.at(0).message, HasSubstr("LIMIT"));
  EXPECT_THAT(checked("SELECT title FROM book WHERE title ILIKE 'a'").findings.at(0).suggestions, Contains("LIKE"));
}

TEST(Check, WarnsOfUnrelatedKeysOnlyWhereDeclaredKeysTellThemApart) {
  const auto catalog = catalog::read_dump(R"(
    CREATE TABLE member (id INT PRIMARY KEY, email VARCHAR(80) UNIQUE);
    CREATE TABLE invite (id INT PRIMARY KEY, sender INT, sent_to VARCHAR(80) UNIQUE,
      FOREIGN KEY (sender) REFERENCES member (id));
    CREATE TABLE profile (member_id INT PRIMARY KEY);
    CREATE TABLE old_member (id INT PRIMARY KEY))")
                           .value();
  for (const auto& [condition, warnings] : {std::pair{"invite.id = member.id", 1},
                                            {"invite.sent_to = member.email", 0},
                                            {"profile.member_id = member.id", 0},
                                            {"invite.sender = old_member.id", 0}}) {
    const auto text = std::string("SELECT 1 FROM member CROSS JOIN invite CROSS JOIN profile JOIN old_member ON ");
    EXPECT_EQ(check_statement(text + condition, catalog).warnings.size(), warnings) << condition;
  }
}

TEST(Check, LeavesAListPastTheLimitUnchecked) {
  for (const size_t items : {5000, 5001}) {
    std::string keys = "title";
    for (size_t count = 1; count < items; ++count) keys += ", title";
    EXPECT_EQ(checked("SELECT title FROM book GROUP BY " + keys).checked, items == 5000);
  }
}

TEST(Check, WarnsOfWhatRunsButIsProbablyWrong) {
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"SELECT 1 FROM book JOIN volume", "cross-join"},
      {"SELECT 1 FROM book b, volume v, loan WHERE b.book_id = v.book_id AND loan_id = 1", "cross-join"},
      {"SELECT 1 FROM book b, volume v WHERE b.book_id = v.book_id", ""},
      {"SELECT 1 FROM book CROSS JOIN volume, (SELECT 1) d", ""},
      {"SELECT 1 FROM book b JOIN volume v ON b.book_id = v.volume_id", "unrelated-keys"},
      {"SELECT 1 FROM volume WHERE volume_id IN (SELECT book_id FROM book)", "unrelated-keys"},
      {"SELECT 1 FROM volume a JOIN volume b ON a.book_id = b.book_id", ""},
      {"SELECT 1 FROM book b JOIN volume v ON b.length = v.volume_id", ""},
      {"SELECT 1 FROM book WHERE book_id IN (SELECT book_id FROM loan)", "outer-column"},
      {"SELECT 1 FROM book WHERE EXISTS (SELECT book_id FROM loan)", ""},
      {"DELETE FROM fine", "no-where"},
      {"UPDATE fine SET amount = 0", "no-where"},
      {"SELECT 1 FROM book WHERE length = NULL", "null-comparison"},
      {"SELECT 1 FROM book_text WHERE state IN ('NEW', 'torn')", "enum-value"},
      {"SELECT 1 FROM book WHERE \"rating\" = 'G'", "quoted-string"},
      {"INSERT INTO language (language_id) VALUES (1)", "missing-value"},
      {"WITH a AS (SELECT nope) SELECT 1", "unused-with"},
  };
  for (const auto& [text, kind] : kinds) {
    const Report report = checked(text);
    EXPECT_THAT(report.findings, IsEmpty()) << text;
    EXPECT_EQ(report.warnings.size() == 1 ? report.warnings.front().kind : "", kind) << text;
  }
}

TEST(Check, FollowsTheServersSettings) {
  const auto rejects = [](std::string_view text, Server server) {
    catalog::Contents contents = library("mysql").contents();
    contents.server = std::move(server);
    return !check_statement(text, catalog::Catalog(std::move(contents))).findings.empty();
  };
  EXPECT_FALSE(rejects("SELECT B.title FROM Book b", {.lower_case_table_names = 1}));
  EXPECT_FALSE(rejects("SELECT title, COUNT(*) FROM book", {.sql_mode = ""}));
  EXPECT_FALSE(rejects("SELECT COUNT (*) FROM book", {.sql_mode = "IGNORE_SPACE"}));
  EXPECT_TRUE(rejects("SELECT \"nope\" FROM book", {.sql_mode = "ANSI_QUOTES"}));
  EXPECT_TRUE(rejects("SELECT 1 EXCEPT SELECT 2", {.version = 80030}));
  EXPECT_FALSE(rejects("SELECT 1 AS rank", {.version = 50744}));
}

TEST(Check, LeavesUnreadSchemasUnchecked) {
  const Report report = checked("SELECT table_name FROM INFORMATION_SCHEMA.tables");
  EXPECT_FALSE(report.checked);
  EXPECT_THAT(report.schemas_to_read, ElementsAre("information_schema"));
  EXPECT_THAT(checked("SELECT 1 FROM nope.t").schemas_to_read, IsEmpty());
}

TEST(Check, TakesLongListsAndRefusesDeepNesting) {
  for (const std::string& text :
       {"SELECT 1 FROM book WHERE book_id IN (" + repeated("1,", 100'000) + "1)",
        "SELECT 1 FROM book WHERE " + repeated("length = 1 OR ", 100'000) + "1",
        repeated("SELECT 1 UNION ", 100'000) + "SELECT 1", "SELECT " + repeated("1+", sql::kMaxChain - 1) + "1"}) {
    const Report report = checked(text);
    EXPECT_TRUE(report.checked && report.read_only && report.findings.empty()) << text.substr(0, 50);
  }
  for (const char* piece : {"(", "(SELECT ", "NOT ", "- ", "ABS(", "1+", "CASE WHEN ", "1 FROM (SELECT ", "@a := "}) {
    const Report report = checked("SELECT " + repeated(piece, 20'000) + "1");
    EXPECT_FALSE(report.checked || report.read_only) << piece;
    EXPECT_THAT(report.unchecked_reason, HasSubstr("more than")) << piece;
  }
  EXPECT_FALSE(checked("SELECT 1 FROM book" + repeated(" JOIN book", 20'000)).checked);
}

std::vector<std::string> reach(std::string_view text, std::string_view engine = "postgres") {
  const catalog::Catalog catalog = library(engine);
  const auto reached = reach_of(text, catalog);
  if (!reached) return {"refused"};
  std::vector<std::string> names;
  for (const auto& [table, column] : *reached)
    names.push_back(column == nullptr ? table->name : table->name + "." + column->name);
  return names;
}

TEST(Reach, FindsEveryWayToAColumn) {
  EXPECT_THAT(reach("SELECT COUNT(*) FROM staff"), ElementsAre("staff"));
  EXPECT_THAT(reach("SELECT 1 FROM staff JOIN author USING (last_name)"),
              UnorderedElementsAre("staff", "author", "staff.last_name", "author.last_name"));
  for (const char* text : {"SELECT * FROM reader", "SELECT to_json(r) FROM reader r", "SELECT COUNT(r.*) FROM reader r",
                           "SELECT 1 FROM reader NATURAL JOIN reader b", "SELECT d FROM reader r (a, b, c, d)",
                           "SELECT id FROM reader_list", "WITH x AS (TABLE reader) SELECT 1 FROM x",
                           "SELECT 1 FROM staff ORDER BY (SELECT MAX(email) FROM reader)"}) {
    EXPECT_THAT(reach(text), Contains("reader.email")) << text;
  }
  EXPECT_THAT(reach("SELECT COLUMNS('e.*') FROM reader", "duckdb"), Contains("reader.email"));
  for (const char* text : {"SELECT nope FROM reader", "SELECT volume_on_shelf(1)", "DELETE FROM reader",
                           "SELECT * FROM information_schema.columns"}) {
    EXPECT_THAT(reach(text), ElementsAre("refused")) << text;
  }
  EXPECT_THAT(reach("FROM reader PIVOT (COUNT(*) FOR born IN (1))", "duckdb"), ElementsAre("refused"));
}

}  // namespace
}  // namespace querent::check
