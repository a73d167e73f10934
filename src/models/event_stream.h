#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace querent::models {

/// Reads the JSON values of a body as it arrives: server-sent events, one value a line, or a single value.
class EventStream {
 public:
  /// The handler returns false when it wants no more.
  explicit EventStream(std::function<bool(const json::value&)> handle) : handle_(std::move(handle)) {}

  /// Returns false when the stream is over, is no longer wanted, or has passed 64 MiB.
  bool feed(std::string_view piece);
  void finish();

  bool had_events() const { return had_events_; }
  bool said_done() const { return said_done_; }

 private:
  void end_line();
  void end_event();

  std::function<bool(const json::value&)> handle_;
  std::string line_;
  std::string event_;
  size_t bytes_ = 0;
  bool after_carriage_return_ = false;
  bool wanted_ = true;
  bool had_events_ = false;
  bool said_done_ = false;
};

}  // namespace querent::models
