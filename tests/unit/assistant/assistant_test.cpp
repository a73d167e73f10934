#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "assistant/investigation.h"
#include "assistant/reply.h"

namespace querent::assistant {
namespace {

using testing::HasSubstr;

TEST(Reply, GivesTheStatementThatTheFixtureNames) {
  std::ifstream cases(QUERENT_FIXTURES "/model_replies.jsonl");
  ASSERT_TRUE(cases);
  for (std::string line; std::getline(cases, line);) {
    SCOPED_TRACE(line);
    const auto wanted = parse_json(line).value();
    const auto read = read_reply(text_of(member(wanted, "reply")), {});
    EXPECT_EQ(read.statement, text_of(member(wanted, "statement")));
    EXPECT_EQ(read.assumption, text_of(member(wanted, "assumption")));
    if (member(wanted, "explanation").is_string()) {
      EXPECT_EQ(read.explanation, text_of(member(wanted, "explanation")));
    }
  }
}

TEST(Reply, StatementIsAlwaysAPartOfTheReply) {
  const std::vector<std::string> pieces{"```sql\n", "\n```\n", "`",  "~~~", "SELECT 1", ";",          "'", "\n",
                                        " ",        "(",       "/*", ":",   "<sql>",    "Note that.", "--"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases in every run
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (size_t count = random() % 9; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_THAT(text, HasSubstr(read_reply(text, {}).statement));
  }
}

class InvestigationTest : public testing::Test {
 protected:
  AutoAction query(int number, Result<json::object> result) {
    const auto sql = to_text(json::object{{"sql", fmt::format("SELECT {}", number)}});
    auto action = run_.on_reply({.message = {.calls = {{"id", "run_read_query", sql}}}});
    return std::holds_alternative<UseTool>(action) ? run_.on_result(std::move(result)) : action;
  }

  const grounding::Hiding hiding_{{}, catalog::Catalog({})};
  Investigation run_{{}, tools_of(Workflow::investigate), {.model_turns = 30, .prompt_tokens = 2000}, hiding_};
};

TEST_F(InvestigationTest, KeepsWithinTheWindowAndKeepsAllEvidence) {
  const json::object result{{"rows", json::array(500, "a value")}};
  for (int number = 0; number < 11; ++number) query(number, result);
  const auto messages = std::get<ChatRequest>(query(11, result)).messages;
  EXPECT_THAT(messages[1].text, HasSubstr("e1 is no longer shown"));
  EXPECT_THAT(messages.back().text, HasSubstr("cut to the first"));
  EXPECT_EQ(run_.give_up("enough").evidence.front().result, result);
}

TEST_F(InvestigationTest, InvitesARepairOfAnErrorButNotOfARefusal) {
  const auto last_word = [](const AutoAction& action) { return std::get<ChatRequest>(action).messages.back().text; };
  EXPECT_THAT(last_word(query(1, fail(Errc::rejected, "no such column"))), HasSubstr("Correct it"));
  EXPECT_THAT(last_word(query(2, fail(Errc::refused, "it writes"))), HasSubstr("Do not try"));
  EXPECT_THAT(last_word(query(1, json::object())), HasSubstr("before, and it failed"));
}

}  // namespace
}  // namespace querent::assistant
