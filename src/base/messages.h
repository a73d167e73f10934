#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/json.h"

namespace querent {

struct ToolSpec {
  std::string name;
  std::string description;
  /// A JSON Schema of type "object".
  json::value parameters;
};

struct ToolCall {
  std::string id;
  std::string name;
  /// As the model wrote them, which need not be valid JSON.
  std::string arguments;
  /// What the provider attached and wants back with the call.
  json::value attachment;
};

enum class Role { user, assistant, tool };

struct Message {
  Role role = Role::user;
  std::string text;
  std::vector<ToolCall> calls;
  /// Signed thinking blocks, which the provider wants back unchanged.
  json::array thinking;
  /// On a tool's message, the call that it answers.
  std::string call_id;
  std::string tool_name;
};

struct ChatRequest {
  /// The part that stays the same between questions, which prompt caches keep.
  std::string system;
  std::vector<Message> messages;
  std::vector<ToolSpec> tools;
};

enum class Ending { finished, cut_off, refused };

struct TokenUsage {
  int64_t input = 0;
  int64_t output = 0;

  TokenUsage& operator+=(const TokenUsage& other) { return *this = {input + other.input, output + other.output}; }
};

struct ChatReply {
  Message message{.role = Role::assistant};
  Ending ending = Ending::finished;
  /// Zero where the server reported none.
  TokenUsage usage;
};

/// A Markdown block that nothing in `code` can close.
inline std::string fenced(std::string_view code, std::string_view tag) {
  size_t longest = 2;
  for (size_t run = 0; const char c : code) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return fmt::format("{0}{1}\n{2}\n{0}", std::string(longest + 1, '`'), tag, code);
}

/// Something that a person who waits should be told. A download has a `total`, in bytes.
struct Progress {
  std::string message;
  uint64_t done = 0;
  uint64_t total = 0;
};

using Notify = std::function<void(const Progress&)>;

}  // namespace querent
