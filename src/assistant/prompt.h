#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "grounding/ground.h"

namespace querent::assistant {

/// The longest question or objective, in bytes.
inline constexpr size_t kMaxQuestionBytes = 64 << 10;

struct Question {
  std::string text;
  /// The questions that this one follows up, each with its draft, the oldest first.
  std::vector<grounding::Example> earlier;
};

struct Prompt {
  ChatRequest request;
  /// Those that it shows, the most relevant first.
  std::vector<std::string> tables;
  size_t tables_left_out = 0;
  /// Judged by its window.
  bool for_small_model = false;
};

/// Gives the vectors for a text. It is called only where the schema does not fit whole.
using MeaningOf = std::function<grounding::Meaning(const std::string& text)>;

/// The instructions, as much of the schema as fits in `budget` tokens, the user's knowledge, and the question last.
Result<Prompt> grounded_prompt(const std::string& instructions, const Question& question,
                               const grounding::Ground& ground, size_t budget, const MeaningOf& meaning_of);

/// The grounded prompt of plan mode. For a model with a modest window it starts with worked examples.
Result<Prompt> plan_prompt(const Question& question, const grounding::Ground& ground, size_t budget,
                           const MeaningOf& meaning_of);

/// For a database whose schema could not be read.
Prompt ungrounded_prompt(const Question& question, const Server& server);

/// Every part of a request, in the order in which it is sent.
std::string text_of_request(const ChatRequest& request);

}  // namespace querent::assistant
