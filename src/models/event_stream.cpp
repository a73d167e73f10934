#include "models/event_stream.h"

#include <utility>

#include "base/text.h"

namespace querent::models {

constexpr size_t kMaxStreamBytes = 64 << 20;

bool EventStream::feed(std::string_view piece) {
  for (const char byte : piece) {
    const bool second_of_pair = std::exchange(after_carriage_return_, byte == '\r') && byte == '\n';
    if (byte != '\r' && byte != '\n') {
      line_ += byte;
    } else if (!second_of_pair) {
      end_line();
    }
  }
  bytes_ += piece.size();
  return wanted_ && bytes_ < kMaxStreamBytes;
}

void EventStream::finish() {
  end_line();
  end_event();
}

void EventStream::end_line() {
  const std::string_view line = without_bom(line_);
  if (line.empty()) {
    end_event();
  } else if (line.starts_with("data:")) {
    event_.append(line.substr(5)).push_back('\n');
  } else if (!line.starts_with(':') && !line.starts_with("event:") && !line.starts_with("id:") &&
             !line.starts_with("retry:")) {
    event_.append(line);
    if (line.starts_with('{') && line.ends_with('}')) end_event();
  }
  line_.clear();
}

void EventStream::end_event() {
  const std::string text = std::exchange(event_, {});
  if (!wanted_) return;
  if (trim(text) == "[DONE]") {
    had_events_ = said_done_ = true;
    wanted_ = false;
  } else if (const auto value = parse_json(text)) {
    had_events_ = true;
    wanted_ = handle_(*value);
  }
}

}  // namespace querent::models
