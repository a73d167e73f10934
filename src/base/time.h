#pragma once

#include <chrono>

namespace querent {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

inline Milliseconds since(Clock::time_point start) {
  return std::chrono::duration_cast<Milliseconds>(Clock::now() - start);
}

inline double in_seconds(Milliseconds duration) { return static_cast<double>(duration.count()) / 1000; }

inline Milliseconds from_seconds(double seconds) {
  return std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace querent
