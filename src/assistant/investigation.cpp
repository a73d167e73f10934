#include "assistant/investigation.h"

#include <algorithm>
#include <utility>

#include "assistant/prompt.h"
#include "assistant/repair.h"
#include "assistant/reply.h"
#include "base/text.h"
#include "grounding/words.h"

namespace querent::assistant {
namespace {

/// After this many turns without progress only the report is on offer, and after twice as many the run ends.
constexpr int kIdleTurns = 3;
constexpr size_t kShareOfOneResult = 4;
constexpr std::string_view kForgotten = " is no longer shown, to save room. It may still be cited.";

std::string key_of(const UseTool& use) { return fmt::format("{} {}", name(use.tool), fingerprint_of(use.argument)); }

/// Names are looked for in the values themselves, since JSON's escapes would disguise them.
void redact(json::value& value, const grounding::Hiding& hiding) {
  if (value.is_string()) value = hiding.redact(text_of(value));
  if (auto* array = value.if_array()) {
    for (auto& item : *array) redact(item, hiding);
  } else if (auto* object = value.if_object()) {
    for (auto& entry : *object) redact(entry.value(), hiding);
  }
}

std::string shown(json::value result, size_t tokens) {
  auto text = to_text(result);
  for (auto* rows = result.as_object().if_contains("rows"); grounding::estimate_tokens(text) > tokens;) {
    if (rows == nullptr || items_of(*rows).size() < 2) return shorten(text, tokens * 2) + " (cut to fit)";
    const size_t kept = rows->as_array().size() / 2;
    rows->as_array().resize(kept);
    text = fmt::format("{} (cut to the first {} rows)", to_text(result), kept);
  }
  return text;
}

/// The ids that a text cites in brackets, as in "[e1]" or "[e1, e2]".
std::vector<std::string> citations_in(std::string_view text) {
  std::vector<std::string> ids;
  for (const auto piece : split(text, '[')) {
    if (piece.data() == text.data() || piece.find(']') == std::string_view::npos) continue;
    for (const auto part : split(piece.substr(0, piece.find(']')), ',')) {
      const std::string id = lower(trim(part));
      if (id.starts_with('e') && parse_number<unsigned>(id.substr(1))) ids.emplace_back(id);
    }
  }
  return ids;
}

std::vector<Claim> claims_in(const ToolCall& call) {
  const auto arguments = parse_json(call.arguments).value_or(nullptr);
  std::vector<Claim> claims;
  for (const auto& written : items_of(member(arguments, argument_of(Tool::write_report)))) {
    auto& claim = claims.emplace_back(Claim{.text = std::string(trim(text_of(member(written, "text"))))});
    for (const auto& id : items_of(member(written, "evidence"))) claim.evidence.push_back(lower(trim(text_of(id))));
  }
  return claims;
}

}  // namespace

Investigation::Investigation(ChatRequest first, std::vector<Tool> tools, InvestigationLimits limits,
                             const grounding::Hiding& hiding)
    : request_(std::move(first)), tools_(std::move(tools)), limits_(limits), hiding_(hiding) {
  for (const Tool tool : tools_) request_.tools.push_back(spec_of(tool));
}

void Investigation::hand_in(UseTool source, json::object result, size_t count) {
  request_.system += "\n\n" + add_evidence(std::move(source), std::move(result), limits_.prompt_tokens / (count + 2));
}

std::string Investigation::add_evidence(UseTool source, json::object result, size_t tokens) {
  json::value visible = result;
  if (hiding_.active()) redact(visible, hiding_);
  const auto id = fmt::format("e{}", findings_.evidence.size() + 1);
  findings_.evidence.push_back({id, std::move(source), std::move(result)});
  return fmt::format("Result {}:\n{}", id, grounding::marked_as_data("result", shown(std::move(visible), tokens)));
}

AutoAction Investigation::on_reply(ChatReply reply) {
  ++findings_.model_turns;
  ++idle_turns_;
  findings_.usage += reply.usage;
  if (reply.ending == Ending::refused) return give_up("the model refused to go on");
  if (reply.ending == Ending::cut_off) return give_up("the model's reply was cut off");
  auto& message = reply.message;
  if (tools_.empty()) message.calls.clear();
  pending_.assign(message.calls.begin(), message.calls.end());
  called_a_tool_ = called_a_tool_ || !pending_.empty();
  auto& echo = request_.messages.emplace_back(message);
  echo.text = hiding_.redact(echo.text);
  for (auto& call : echo.calls) {
    auto arguments = hiding_.active() ? parse_json(call.arguments).value_or(nullptr) : nullptr;
    redact(arguments, hiding_);
    if (hiding_.active()) call.arguments = to_text(arguments);
  }
  return pending_.empty() ? on_prose(message) : next_call();
}

AutoAction Investigation::on_prose(const Message& reply) {
  const std::string text(without_thinking(reply.text));
  const Claim claim{text, citations_in(text)};
  std::string objection = "Go on by calling a tool. To finish, call write_report.";
  if (tools_.empty() || !claim.evidence.empty()) {
    const auto accepted = accept({claim});
    if (accepted) return findings_;
    objection = accepted.error().message;
  } else if (!called_a_tool_ && findings_.model_turns > 1) {
    return Error{Errc::model_unreachable,
                 "the model answered twice without calling a tool, so it seems that it cannot call tools, which AUTO "
                 "mode needs. Choose another model, or use plan mode, which needs none"};
  }
  request_.messages.push_back({.text = objection});
  return next_turn();
}

Result<> Investigation::accept(std::vector<Claim> claims) {
  const auto& evidence = findings_.evidence;
  const auto known = evidence.empty() ? "there are no results yet" : "the results are e1 to " + evidence.back().id;
  if (claims.empty()) return fail(Errc::usage, "The report was sent back: it has no claims.");
  for (const auto& claim : claims) {
    if (claim.text.empty() || (claim.evidence.empty() && !tools_.empty())) {
      return fail(Errc::usage, "The report was sent back: each claim needs a text and its evidence, and {}.", known);
    }
    for (const auto& cited : {claim.evidence, citations_in(claim.text)}) {
      for (const auto& id : cited) {
        if (std::ranges::count(evidence, id, &Evidence::id) > 0) continue;
        return fail(Errc::usage, "The report was sent back: it cites {}, but {}.", shorten(id, 40), known);
      }
    }
  }
  findings_.claims = std::move(claims);
  return {};
}

Result<UseTool> Investigation::understand(const ToolCall& call) const {
  const auto tool = std::ranges::find(tools_, call.name, [](Tool known) { return name(known); });
  if (tool == tools_.end()) return fail(Errc::usage, "There is no such tool.");
  if (winding_up_) return fail(Errc::usage, "No more tools can run. Call write_report with what you have.");
  const auto arguments = parse_json(call.arguments).value_or(nullptr);
  UseTool use{*tool, std::string(trim(text_of(member(arguments, argument_of(*tool)))))};
  if (use.argument.empty() && *tool != Tool::inspect_schema) {
    return fail(Errc::usage, "The arguments must be a JSON object with the text \"{}\".", argument_of(*tool));
  }
  if (const auto earlier = outcomes_.find(key_of(use)); earlier != outcomes_.end()) {
    return fail(Errc::usage, "You made that call before, and {}.", earlier->second);
  }
  return use;
}

AutoAction Investigation::next_call() {
  while (!pending_.empty()) {
    if (pending_.front().name == name(Tool::write_report)) {
      const auto accepted = accept(claims_in(pending_.front()));
      if (accepted) return findings_;
      answer_call(accepted.error().message);
    } else if (auto use = understand(pending_.front())) {
      return running_ = std::move(*use);
    } else {
      answer_call(use.error().message);
    }
  }
  return next_turn();
}

AutoAction Investigation::on_result(Result<json::object> result) {
  idle_turns_ = 0;
  auto& outcome = outcomes_[key_of(running_)];
  if (result) {
    answer_call(add_evidence(running_, std::move(*result), limits_.prompt_tokens / kShareOfOneResult));
    outcome =
        fmt::format("its result is {}. If that answers the objective, call write_report", findings_.evidence.back().id);
    return next_call();
  }
  const auto& [code, message, engine_code] = result.error();
  const auto quoted = grounding::marked_as_data("result", shorten(message, 2000));
  if (code == Errc::budget_spent) {
    answer_call("The budget is spent. Call write_report with what you have.");
    wind_up(message);
  } else if (code == Errc::refused) {
    outcome = "policy refused it";
    answer_call("Policy refused this. Do not try to reword it or to get around it.\n" + quoted);
  } else if (code == Errc::rejected || code == Errc::timeout || code == Errc::usage || code == Errc::not_found ||
             code == Errc::too_large) {
    outcome = "it failed";
    answer_call("This failed. Correct it and try again.\n" + quoted);
  } else {
    return result.error();
  }
  return next_call();
}

void Investigation::answer_call(std::string_view text) {
  request_.messages.push_back({.role = Role::tool,
                               .text = hiding_.redact(text),
                               .call_id = pending_.front().id,
                               .tool_name = pending_.front().name});
  pending_.pop_front();
}

void Investigation::wind_up(std::string reason) {
  if (std::exchange(winding_up_, true) || tools_.empty()) return;
  findings_.partial_reason = std::move(reason);
  std::vector<std::string> ids;
  std::ranges::transform(findings_.evidence, std::back_inserter(ids), &Evidence::id);
  request_.tools = {spec_of(Tool::write_report, ids)};
  limits_.model_turns = std::min(limits_.model_turns, findings_.model_turns + 2);
}

AutoAction Investigation::next_turn() {
  const auto turns_spent = fmt::format("the budget of {} model turns is spent", limits_.model_turns);
  const bool idle = idle_turns_ >= kIdleTurns;
  if (findings_.model_turns >= limits_.model_turns || (idle && (tools_.empty() || findings_.evidence.empty()))) {
    return give_up(winding_up_ ? findings_.partial_reason : idle ? "the model made no progress" : turns_spent);
  }
  const bool last_turn = findings_.model_turns + 1 == limits_.model_turns && !findings_.evidence.empty();
  if (idle || last_turn) wind_up(idle ? "the model kept repeating itself" : turns_spent);
  fit_window();
  return request_;
}

void Investigation::fit_window() {
  size_t tokens = grounding::estimate_tokens(text_of_request(request_));
  for (auto& message : request_.messages) {
    if (tokens <= limits_.prompt_tokens) return;
    if (message.role != Role::tool || !message.text.starts_with("Result ") || message.text.ends_with(kForgotten))
      continue;
    tokens -= grounding::estimate_tokens(message.text);
    message.text = message.text.substr(0, message.text.find(':')).append(kForgotten);
    tokens += grounding::estimate_tokens(message.text);
  }
}

Findings Investigation::give_up(std::string reason) {
  findings_.partial_reason = std::move(reason);
  return findings_;
}

std::string report_text(const Findings& findings) {
  std::vector<std::string> lines;
  if (!findings.partial_reason.empty())
    lines.push_back(fmt::format("This report is partial: {}.", findings.partial_reason));
  for (const auto& [text, evidence] : findings.claims) {
    const bool cited = evidence.empty() || citations_in(text) == evidence;
    lines.push_back(cited ? text : fmt::format("{} [{}]", text, join(evidence, ", ")));
  }
  if (findings.claims.empty()) {
    lines.push_back(fmt::format("The model drew no conclusion. Results gathered: {}.", findings.evidence.size()));
  }
  return join(lines, "\n");
}

}  // namespace querent::assistant
