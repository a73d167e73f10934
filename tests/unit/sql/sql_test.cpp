#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <fstream>

#include "sql/classify.h"
#include "sql/lexer.h"
#include "sql/quote.h"
#include "sql/redact.h"
#include "sql/rewrite.h"
#include "sql/script.h"

namespace querent::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Server kMysql;
const Server kMariadb{.flavor = Flavor::mariadb, .version = 101100};
const Server kPostgres{.engine = Engine::postgres, .version = 150000};
const Server kSqlite{.engine = Engine::sqlite, .version = 34000};
const Server kDuckdb{.engine = Engine::duckdb, .version = 10400};

std::vector<std::string> statements(std::string_view script, const Server& server = kMysql) {
  std::vector<std::string> texts;
  Splitter splitter(script);
  while (const auto statement = splitter.next(server)) texts.emplace_back(statement->text);
  return texts;
}

TEST(Split, FollowsDelimiterLines) {
  EXPECT_THAT(statements("\xEF\xBB\xBF"
                         "delimiter ;;\r\nCREATE PROCEDURE p() BEGIN SELECT 1; END\r\n;;\r\ndelimiter ;\r\nCALL p();"),
              ElementsAre("CREATE PROCEDURE p() BEGIN SELECT 1; END", "CALL p()"));
  EXPECT_THAT(statements("DELIMITER $$\nSELECT '$$' AS a$$ SELECT 1$$"), ElementsAre("SELECT '$$' AS a", "SELECT 1"));
}

TEST(Split, KeepsAStoredProgramWhole) {
  for (const std::string program : {
           "CREATE PROCEDURE q() BEGIN DECLARE x INT; SET x=2; SELECT x; END",
           "CREATE PROCEDURE q() BEGIN END",
           "CREATE PROCEDURE IF NOT EXISTS q() l: BEGIN DROP TABLE IF EXISTS t; SELECT begin, end FROM t; END l",
           "CREATE PROCEDURE q() BEGIN IF (a) THEN SELECT IF(a, 1, 2); ELSEIF b THEN BEGIN SELECT 1; END; END IF; END",
           "CREATE PROCEDURE q() BEGIN CASE a WHEN 1 THEN SELECT CASE WHEN a THEN 1 END; END CASE; SELECT 1; END",
           "CREATE PROCEDURE q() BEGIN REPEAT SELECT REPEAT('a', 2); UNTIL a END REPEAT; END",
           "CREATE PROCEDURE q() BEGIN WHILE a DO SET a = 0; END WHILE; END",
           "CREATE PROCEDURE q() BEGIN DECLARE EXIT HANDLER FOR NOT FOUND BEGIN ROLLBACK; END; END",
           "CREATE PROCEDURE q() BEGIN l: LOOP LEAVE l; END LOOP; END",
           "CREATE DEFINER=`a`@`%` TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF NEW.a THEN SET NEW.a = 1; END IF",
           "CREATE FUNCTION f() RETURNS INT RETURN CASE WHEN 1 THEN 2 END",
           "CREATE TABLE event (begin INT)",
       }) {
    EXPECT_THAT(statements(program + "; SELECT 9;"), ElementsAre(program, "SELECT 9"));
  }
  EXPECT_EQ(
      statements(
          "CREATE TABLE a(x); CREATE TRIGGER g AFTER INSERT ON a BEGIN UPDATE a SET x=1; SELECT 2; END; SELECT 3;",
          kSqlite)
          .size(),
      3);
  EXPECT_EQ(statements("CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END; SELECT 2", kPostgres).size(), 2);
}

TEST(Split, ReadsByTheEnginesRules) {
  EXPECT_THAT(statements("SELECT 5--2; SELECT 3;"), ElementsAre("SELECT 5--2", "SELECT 3"));
  EXPECT_THAT(statements("SELECT 5--2; SELECT 3;", kPostgres), ElementsAre("SELECT 5"));
  EXPECT_THAT(statements("BEGIN;\nDELETE FROM t;\nCOMMIT;", kPostgres),
              ElementsAre("BEGIN", "DELETE FROM t", "COMMIT"));
  EXPECT_THAT(statements("-- a\n;; /*!40101 SET a=1 */; # b\nSELECT 'open; x"),
              ElementsAre("/*!40101 SET a=1 */", "SELECT 'open; x"));
  EXPECT_EQ(statements("SELECT '\\'; SELECT 2", {.sql_mode = "NO_BACKSLASH_ESCAPES"}).size(), 2);
}

TEST(Split, FindsTheStatementAtTheCursor) {
  const std::string script = "SELECT $q$it's; fine$q$;\nDROP TABLE t;";
  EXPECT_EQ(statement_at(script, 24, kPostgres)->text, "SELECT $q$it's; fine$q$");
  EXPECT_EQ(statement_at(script, 25, kPostgres)->line, 2);
}

TEST(Classify, JudgesEachFixtureLine) {
  const std::vector<std::string> effects{"read", "locking_read", "session", "write", "unknown"};
  std::ifstream lines(QUERENT_FIXTURES "/check/effects.txt");
  ASSERT_TRUE(lines.is_open());
  for (std::string engine, effect, text; lines >> engine >> effect && std::getline(lines, text);) {
    const Server server = engine == "mariadb" ? kMariadb : Server{.engine = *engine_named(engine)};
    const Classification found = classify(text, server);
    EXPECT_EQ(effects.at(static_cast<size_t>(found.effect)), effect) << engine << text;
    EXPECT_EQ(found.reason.empty(), effect == "read") << text;
  }
}

TEST(Classify, TellsWhatElseTheEditorNeeds) {
  EXPECT_EQ(classify("WITH a AS (SELECT 1) DELETE FROM t", kMysql).verb, "DELETE");
  EXPECT_TRUE(classify("create nonsense (", kMysql).changes_schema);
  EXPECT_TRUE(classify("(SELECT 1 LIMIT 1)", kMysql).has_own_limit);
  EXPECT_EQ(classify("SELECT LOWER(a), shop.f(a) FROM t", kMysql).foreign_calls.size(), 1);
  for (const char* text : {"SET SESSION TRANSACTION READ WRITE", "SET @@transaction_read_only = 0",
                           "SET `tx_read_only` = 0", "START TRANSACTION READ WRITE"}) {
    EXPECT_TRUE(classify(text, kMysql).lifts_read_only) << text;
  }
  EXPECT_FALSE(classify("START TRANSACTION READ ONLY", kMysql).lifts_read_only);
  const std::string insert = "INSERT INTO t VALUES ('" + std::string(100'000, ';') + "');";
  EXPECT_EQ(classify(insert, kMysql).effect, Effect::write);
  EXPECT_EQ(classify(insert + "SELECT 1", kMysql).effect, Effect::unknown);
}

TEST(Rewrite, PutsTheLimitWhereTheGrammarWantsIt) {
  EXPECT_EQ(with_limit("SELECT * FROM t; -- all", kMysql, 5), "SELECT * FROM t LIMIT 5; -- all");
  EXPECT_THAT(*with_limit("SELECT * FROM t FOR UPDATE", kMysql, 5), testing::ContainsRegex("t LIMIT 5 +FOR UPDATE"));
  EXPECT_EQ(with_limit("(SELECT a FROM t ORDER BY a)", kMysql, 5), "(SELECT a FROM t ORDER BY a LIMIT 5)");
  EXPECT_EQ(with_limit("(SELECT 1 LIMIT 1) UNION (SELECT 2)", kMysql, 5),
            "(SELECT 1 LIMIT 1) UNION (SELECT 2) LIMIT 5");
  EXPECT_TRUE(classify(*with_limit("SELECT 1 or", kPostgres, 5), kPostgres).has_own_limit);
  for (const char* text : {"SELECT 1 /*!50000 LIMIT 3 */", "(SELECT 1 LIMIT 7)", "SHOW TABLES", "DELETE FROM t",
                           "SELECT a INTO @a FROM t", "SELECT a FROM t INTO OUTFILE 'x'", "SELECT ("}) {
    EXPECT_EQ(with_limit(text, kMysql, 5), std::nullopt) << text;
  }
  EXPECT_EQ(with_limit("SELECT 1 OFFSET 2 FETCH FIRST 4 ROWS ONLY", kPostgres, 5), std::nullopt);
  EXPECT_EQ(with_limit("VALUES (1)", kSqlite, 5), std::nullopt);
}

TEST(Rewrite, SortsTheSameRows) {
  EXPECT_EQ(with_order("SELECT a, b FROM t ORDER BY a", kMysql, 2, true), "SELECT a, b FROM t ORDER BY 2 DESC");
  EXPECT_EQ(with_order("SELECT a FROM t ORDER BY b LIMIT 3", kMysql, 1, false),
            "(SELECT a FROM t ORDER BY b LIMIT 3) ORDER BY 1");
  EXPECT_EQ(with_order("SELECT a FROM t LIMIT 3;", kSqlite, 1, false),
            "SELECT * FROM (SELECT a FROM t LIMIT 3) AS sorted ORDER BY 1");
}

TEST(Rewrite, BlanksPasswords) {
  const std::vector<std::pair<Server, std::string>> secrets{
      {kMysql, "CREATE USER a IDENTIFIED BY 'hunter2', b IDENTIFIED WITH p AS \"hunter2\""},
      {kMysql, "ALTER USER a IDENTIFIED BY 'x' REPLACE 'hunter2'"},
      {kMysql, "SET PASSWORD FOR 'a'@'%' = 'hunter2'"},
      {kMysql, "CHANGE REPLICATION SOURCE TO SOURCE_USER='r', SOURCE_PASSWORD='hunter2'"},
      {kMysql, "CREATE SERVER s FOREIGN DATA WRAPPER mysql OPTIONS (USER 'a', PASSWORD 'hunter2')"},
      {kMysql, "CREATE TABLE t (a INT) CONNECTION='mysql://a:hunter2@h/d/t'"},
      {kMysql, "/*!50000 GRANT ALL ON *.* TO a IDENTIFIED BY 'hunter2' */"},
      {kMysql, "CREATE USER a IDENTIFIED BY 'hunter2"},
      {kMysql, "CREATE USER a IDENTIFIED BY my-hunter2!"},
      {kMysql, "CREATE USER a IDENTIFED BY 'hunter2'"},
      {kMysql, "PREPARE s FROM 'CREATE USER a IDENTIFIED\n  BY ''hunter2'''"},
      {kPostgres, "ALTER ROLE a PASSWORD hunter2"},
      {kPostgres, "DO $$ BEGIN EXECUTE format('ALTER ROLE a PASSWORD %L', 'hunter2'); END $$"},
      {kMysql, "SELECT 1 -- IDENTIFIED BY 'hunter2'"},
      {kMariadb, "CREATE USER a IDENTIFIED VIA ed25519 USING PASSWORD('hunter2')"},
      {kPostgres, "ALTER ROLE a WITH ENCRYPTED PASSWORD $$hunter2$$"},
      {kPostgres, "CREATE SUBSCRIPTION s CONNECTION 'host=h password=hunter2' PUBLICATION p"},
      {kDuckdb, "CREATE PERSISTENT SECRET s (TYPE s3, KEY_ID 'hunter2', SECRET 'hunter2')"},
      {kDuckdb, "SET s3_secret_access_key = 'hunter2'"},
      {kSqlite, "PRAGMA key = 'hunter2'"},
  };
  for (const auto& [server, text] : secrets) EXPECT_THAT(without_passwords(text, server), Not(HasSubstr("hunter2")));
  const std::string plain = "SELECT password, 'a' FROM t WHERE name = 'b'";
  EXPECT_EQ(without_passwords(plain, kMysql), plain);
  const std::string random = "CREATE USER a IDENTIFIED BY RANDOM PASSWORD PASSWORD EXPIRE; SELECT a FROM t ORDER BY a";
  EXPECT_EQ(without_passwords(random, kMysql), random);
}

TEST(Rewrite, BlanksWhatIsInsertedIntoASecretColumnAndNothingElse) {
  for (const std::string text : {
           "INSERT INTO u (name, password, n) VALUES ('a', $, 1), (CONCAT('b', 'c'), LOWER($), 2)",
           "REPLACE u PARTITION (p) (`api_key`, n) VALUE ($, 1)",
           "INSERT INTO u (n, pwd) VALUES ROW(1, $) ON DUPLICATE KEY UPDATE n = 2",
           "INSERT INTO u (n, pwd, m) SELECT 1, $, 2 FROM t WHERE a IN (3, 4) UNION SELECT 5, $, 6",
           "INSERT INTO u (n, pwd) (SELECT 1, $ FROM t, v WHERE a = 2)",
           "INSERT INTO u (pwd) VALUES ($); INSERT INTO v (name) VALUES ('a'); SELECT REPLACE(pwd, 'a', 'b'), 'c'",
           "UPDATE u SET `access_token` = $",
           "UPDATE u SET pwd = CONCAT(name, LOWER($)), name = 'a' WHERE name = 'b'",
           "UPDATE u SET pwd = CASE WHEN a AND b THEN $ END WHERE name = 'b'",
           "UPDATE u SET (n, pwd) = (1, $) WHERE name = 'b'",
           "INSERT INTO u (n, pwd) VALUES (1, NULL) ON DUPLICATE KEY UPDATE pwd = CONCAT($), name = 'a'",
           "INSERT INTO u (n, pwd) SELECT 1, NULL FROM t JOIN v ON a = 2 UNION SELECT 3, $",
           "INSERT INTO u (n, name) SELECT * FROM (SELECT 1, 'a') x",
       }) {
    const auto with = [&](std::string_view value) {
      std::string filled;
      for (const char c : text) filled += c == '$' ? value : std::string_view(&c, 1);
      return filled;
    };
    EXPECT_EQ(without_passwords(with("'hunter2'"), kMysql), with("'***'"));
  }
  EXPECT_EQ(without_passwords("INSERT INTO u (a, \"Password\") VALUES (ARRAY[1, 2], 1234)", kPostgres),
            "INSERT INTO u (a, \"Password\") VALUES (ARRAY[1, 2], '***')");
}

TEST(Rewrite, BlanksEveryLiteralWhereASecretColumnsValueCannotBeFollowed) {
  for (const std::string text : {
           "INSERT INTO u (n, pwd) SELECT * FROM (SELECT 7, 'hunter2') x",
           "INSERT INTO u (n, pwd) WITH c AS (SELECT 7 a) SELECT a, 'hunter2' FROM c",
           "INSERT INTO u (n, m, pwd) SELECT t.*, 'hunter2' FROM t",
           "INSERT INTO u (n, pwd) SELECT 7, p FROM unnest(ARRAY['hunter2']) p",
           "INSERT INTO u (n, pwd) SELECT 7, 'a' UNION (SELECT 7, 'hunter2')",
           "INSERT INTO u (n, pwd) VALUES (7, 'a') UNION SELECT 7, 'hunter2'",
           "INSERT INTO u (n, pwd) (VALUES (7, 'hunter2'))",
           "WITH c AS (SELECT 7, 'hunter2') INSERT INTO u (n, pwd) TABLE c",
           "MERGE INTO u USING (VALUES (7, 'hunter2')) s (a, b) ON a = n WHEN NOT MATCHED THEN INSERT (pwd) VALUES (b)",
       }) {
    EXPECT_THAT(without_passwords("SELECT 'a'; " + text + "; SELECT 'b'", kPostgres),
                AllOf(testing::StartsWith("SELECT 'a'; "), testing::EndsWith("; SELECT 'b'"), Not(HasSubstr("hunter2")),
                      Not(HasSubstr("7"))));
  }
}

TEST(Rewrite, RemovesLiterals) {
  EXPECT_EQ(without_literals("SELECT t1.a /* ann */ FROM t1 WHERE a IN (1.5,X'41') AND b = 'cut of", kMysql),
            "SELECT t1.a FROM t1 WHERE a IN (?,?) AND b = ?");
}

TEST(Quote, OnlyWhereNeeded) {
  EXPECT_EQ(quote_name_if_needed("Total", kMysql), "Total");
  EXPECT_EQ(quote_name_if_needed("Total", kPostgres), "\"Total\"");
  EXPECT_EQ(quote_name_if_needed("rank", kMysql), "`rank`");
  EXPECT_EQ(quote_name_if_needed("rank", kMariadb), "rank");
  EXPECT_EQ(quote_name_if_needed("1e3", kMysql), "`1e3`");
}

TEST(Quote, ReadsBackAsOneToken) {
  const auto reads_back = [](const std::vector<uint8_t>& picks) {
    constexpr std::string_view kAwkward("a'\"`\\;\r\n\0 -/*$", 14);
    std::string text;
    for (const uint8_t pick : picks) text += kAwkward[pick % kAwkward.size()];
    for (const Server& server :
         {kMysql, Server{.sql_mode = "ANSI_QUOTES,NO_BACKSLASH_ESCAPES"}, kPostgres, kSqlite, kDuckdb}) {
      for (const std::string& quoted : {quote_text(text, server), quote_name(text, server)}) {
        const Dialect dialect(server);
        RC_ASSERT(unquote(Lexer(quoted, dialect).next(), dialect) == text);
      }
    }
  };
  setenv("RC_PARAMS", "seed=1", 0);
  EXPECT_TRUE(rc::check(reads_back));
}

}  // namespace
}  // namespace querent::sql
