#pragma once

#include <deque>
#include <map>
#include <variant>

#include "assistant/tools.h"
#include "grounding/hiding.h"

namespace querent::assistant {

struct UseTool {
  Tool tool;
  std::string argument;
};

struct Evidence {
  /// "e1", "e2", ...
  std::string id;
  UseTool source;
  /// Any array `rows` in it may be shortened for the model.
  json::object result;
};

struct Claim {
  std::string text;
  std::vector<std::string> evidence;
};

struct Findings {
  std::vector<Claim> claims;
  std::vector<Evidence> evidence;
  /// Why the report is partial. Empty for a complete one.
  std::string partial_reason;
  int model_turns = 0;
  TokenUsage usage;
};

/// What an investigation wants next.
using AutoAction = std::variant<ChatRequest, UseTool, Findings, Error>;

struct InvestigationLimits {
  int model_turns;
  size_t prompt_tokens;
};

/// A model gathers evidence with tools, and ends in a report whose every claim cites some of it. Given no tools, it
/// reports in prose on the evidence that it was handed.
class Investigation {
 public:
  /// `hiding` outlives it.
  Investigation(ChatRequest first, std::vector<Tool> tools, InvestigationLimits limits,
                const grounding::Hiding& hiding);

  /// Before `start`: one of `count` results that were gathered without the model.
  void hand_in(UseTool source, json::object result, size_t count);

  AutoAction start() { return next_turn(); }
  AutoAction on_reply(ChatReply reply);
  AutoAction on_result(Result<json::object> result);

  /// Ends with what has been gathered.
  Findings give_up(std::string reason);

 private:
  AutoAction next_call();
  AutoAction next_turn();
  AutoAction on_prose(const Message& reply);
  Result<UseTool> understand(const ToolCall& call) const;
  Result<> accept(std::vector<Claim> claims);
  std::string add_evidence(UseTool source, json::object result, size_t tokens);
  void answer_call(std::string_view text);
  void wind_up(std::string reason);
  void fit_window();

  ChatRequest request_;
  std::vector<Tool> tools_;
  InvestigationLimits limits_;
  const grounding::Hiding& hiding_;
  std::deque<ToolCall> pending_;
  UseTool running_{};
  /// What became of each call so far, so that none runs twice.
  std::map<std::string, std::string> outcomes_;
  /// Turns in a row that brought nothing new.
  int idle_turns_ = 0;
  bool called_a_tool_ = false;
  bool winding_up_ = false;
  Findings findings_;
};

/// The claims as text, each followed by its citations, and what makes the report partial.
std::string report_text(const Findings& findings);

}  // namespace querent::assistant
