#pragma once

#include <optional>
#include <variant>

#include "assistant/mend.h"
#include "assistant/prompt.h"
#include "assistant/reply.h"
#include "check/check.h"

namespace querent::assistant {

struct Draft {
  ReadReply reply;
  check::Report report;
  /// What was changed in the model's statement, where it was mended.
  std::vector<std::string> changes;
};

struct PlanOutcome {
  std::optional<Draft> draft;
  /// Why there is no draft.
  std::string reason;
  int model_turns = 0;
  TokenUsage usage;
};

struct CheckDraft {
  std::string statement;
};

/// What a plan run wants next. None of these can run a statement.
using PlanAction = std::variant<ChatRequest, CheckDraft, PlanOutcome>;

/// Asks for a statement, has it checked, and asks for a repair of what was found. Where each of the model's
/// drafts has a fault, the first that could be mended is the outcome.
class PlanRun {
 public:
  static constexpr int kMaxRepairs = 2;

  /// `ground` is null where the schema could not be read, and outlives the run.
  PlanRun(const Prompt& first, Server server, const grounding::Ground* ground);

  PlanAction start() const { return request_; }
  PlanAction on_reply(const ChatReply& reply);
  PlanAction on_report(const check::Report& report);
  /// For a run that cannot ask the model again.
  PlanAction finish();

  const PlanOutcome& outcome() const { return outcome_; }

 private:
  Draft draft_of(const ReadReply& reply, const check::Report& report) const;

  ChatRequest request_;
  bool small_model_;
  Server server_;
  const grounding::Ground* ground_;
  ReadReply latest_;
  std::vector<std::string> seen_;
  /// The mended forms of the drafts so far.
  std::vector<Mended> mends_;
  bool finishing_ = false;
  PlanOutcome outcome_;
};

}  // namespace querent::assistant
