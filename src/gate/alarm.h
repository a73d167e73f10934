#pragma once

#include <functional>
#include <map>

#include "base/time.h"

namespace querent::gate {

/// Calls `ring` at `time`, on a thread that all alarms share, unless it is destroyed first. `ring` must be brief.
class Alarm {
 public:
  Alarm(Clock::time_point time, std::function<void()> ring);
  Alarm(const Alarm&) = delete;
  ~Alarm();

 private:
  class Timer;
  std::pair<Clock::time_point, const Alarm*> key_;
};

}  // namespace querent::gate
