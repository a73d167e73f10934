#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "base/result.h"
#include "gate/alarm.h"
#include "gate/link.h"

namespace querent::gate {

/// Stands by while a driver works, and stops it on a cancel or at the deadline.
class Watch {
 public:
  enum class Cause { none, cancelled, deadline, enough_rows };

  Watch(engines::Driver& driver, std::optional<Milliseconds> timeout, const std::stop_token& cancel,
        const std::stop_token& also_cancel = {});
  ~Watch() { finish(); }

  /// From any thread; it returns at once. The first cause stands.
  void stop(Cause cause);
  bool is_stopping() const { return cause_ != Cause::none; }

  /// Call once the driver has returned. After it, no interrupt is under way that could hit a later statement.
  Cause finish();

  /// What to report for a cancel or a deadline, given what the driver made of it.
  Error error(const Result<>& outcome) const;
  bool was_severed() const { return severed_; }

 private:
  void interrupt_until_done();

  engines::Driver& driver_;
  std::optional<Milliseconds> timeout_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable finished_;
  bool done_ = false;
  bool severed_ = false;
  std::string interrupt_failure_;
  std::atomic<Cause> cause_ = Cause::none;
  std::thread interrupter_;
  std::optional<Alarm> alarm_;
  std::stop_callback<std::function<void()>> on_cancel_;
  std::stop_callback<std::function<void()>> on_other_cancel_;
};

}  // namespace querent::gate
