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

}  // namespace

PlanRun::PlanRun(ChatRequest first, Server server, const grounding::Ground* ground)
    : request_(std::move(first)), server_(std::move(server)), ground_(ground) {}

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
  if (std::ranges::count(seen_, fingerprint) > 0) return outcome_;
  seen_.push_back(std::move(fingerprint));
  return CheckDraft{latest_.statement};
}

PlanAction PlanRun::on_report(const check::Report& report) {
  const auto& best = outcome_.draft;
  if (latest_.assumption.empty() && best) latest_.assumption = best->reply.assumption;
  if (!best || report.findings.size() <= best->report.findings.size()) outcome_.draft = Draft{latest_, report};
  if (report.findings.empty() || outcome_.model_turns > kMaxRepairs) return outcome_;

  request_.messages.push_back({.role = Role::assistant, .text = fenced(latest_.statement, name(server_.engine))});
  request_.messages.push_back({.text = repair_request(report, ground_)});
  if (ground_ != nullptr) {
    for (auto& message : request_.messages) message.text = ground_->hiding().redact(message.text);
  }

  return request_;
}

}  // namespace querent::assistant
