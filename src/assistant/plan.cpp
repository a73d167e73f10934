#include "assistant/plan.h"

#include <algorithm>

#include "assistant/repair.h"
#include "base/text.h"

namespace querent::assistant {
namespace {

constexpr size_t kReasonBytes = 600;
constexpr size_t kExplanationBytes = 4000;

std::string why_no_statement(Ending ending, const ReadReply& read) {
  if (ending == Ending::cut_off) return "The model's reply was cut off before its end.";
  const auto said = shorten(read.explanation, kReasonBytes);
  if (ending == Ending::refused) return said.empty() ? "The model refused." : "The model refused: " + said;
  return said.empty() ? "The model's reply held no statement." : said;
}

/// Lower is better.
std::pair<size_t, size_t> rank_of(const check::Report& report) {
  return {report.findings.size(), faults_of(report).size()};
}

}  // namespace

PlanRun::PlanRun(const Prompt& first, Server server, const grounding::Ground* ground)
    : request_(first.request), small_model_(first.for_small_model), server_(std::move(server)), ground_(ground) {}

PlanAction PlanRun::on_reply(const ChatReply& reply) {
  ++outcome_.model_turns;
  outcome_.usage += reply.usage;
  latest_ = read_reply(reply.message.text, server_);
  if (reply.ending != Ending::finished || latest_.statement.empty()) {
    if (!outcome_.draft) outcome_.reason = why_no_statement(reply.ending, latest_);
    return outcome_;
  }
  latest_.explanation = shorten(latest_.explanation, kExplanationBytes);
  auto fingerprint = fingerprint_of(latest_.statement);
  if (std::ranges::count(seen_, fingerprint) > 0) return finish();
  seen_.push_back(std::move(fingerprint));
  return CheckDraft{latest_.statement};
}

PlanAction PlanRun::on_report(const check::Report& report) {
  auto& best = outcome_.draft;
  if (latest_.assumption.empty() && best) latest_.assumption = best->reply.assumption;
  if (!best || rank_of(report) <= rank_of(best->report)) best = draft_of(latest_, report);
  if (finishing_ || faults_of(report).empty()) return outcome_;

  const auto mended = ground_ != nullptr ? mend(latest_.statement, *ground_) : std::nullopt;
  if (mended) mends_.push_back(*mended);
  if (outcome_.model_turns > kMaxRepairs) return finish();

  const auto safe = [&](const std::string& text) { return ground_ != nullptr ? ground_->hiding().redact(text) : text; };
  // Shown its own draft and no way to mend it, a small model mostly writes it again.
  if (small_model_ && !mended && outcome_.model_turns == 1) {
    request_.messages.back().text += safe(caution_against(report, ground_));
  } else {
    request_.messages.push_back(
        {.role = Role::assistant, .text = safe(fenced(latest_.statement, name(server_.engine)))});
    request_.messages.push_back({.text = safe(repair_request(report, mended, ground_))});
  }
  return request_;
}

PlanAction PlanRun::finish() {
  if (mends_.empty() || !outcome_.draft || faults_of(outcome_.draft->report).empty()) return outcome_;
  finishing_ = true;
  latest_ = {.statement = mends_.front().statement};
  return CheckDraft{latest_.statement};
}

/// A mended statement stays one when the model hands it back.
Draft PlanRun::draft_of(const ReadReply& reply, const check::Report& report) const {
  const auto mended = std::ranges::find(mends_, fingerprint_of(reply.statement),
                                        [](const Mended& own) { return fingerprint_of(own.statement); });
  return {reply, report, mended == mends_.end() ? std::vector<std::string>() : mended->changes};
}

}  // namespace querent::assistant
