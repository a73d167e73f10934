#include "gate/alarm.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace querent::gate {

class Alarm::Timer {
 public:
  using Key = decltype(key_);

  static Timer& shared() {
    static Timer timer;
    return timer;
  }

  void add(const Key& key, std::function<void()> ring) {
    const std::scoped_lock lock(mutex_);
    alarms_.emplace(key, std::move(ring));
    // Most alarms are gone within a millisecond; waking the thread for each would cost more than the query.
    if (key.first >= wake_at_) return;
    wake_at_ = key.first;
    changed_.notify_one();
  }

  void remove(const Key& key) {
    const std::scoped_lock lock(mutex_);
    alarms_.erase(key);
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      while (!alarms_.empty() && alarms_.begin()->first.first <= Clock::now())
        alarms_.extract(alarms_.begin()).mapped()();
      const auto next = alarms_.empty() ? Clock::now() + std::chrono::hours(24) : alarms_.begin()->first.first;
      wake_at_ = next;
      changed_.wait_until(lock, stop, next, [&] { return wake_at_ != next; });
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, std::function<void()>> alarms_;
  Clock::time_point wake_at_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Alarm::Alarm(Clock::time_point time, std::function<void()> ring) : key_(time, this) {
  Timer::shared().add(key_, std::move(ring));
}

Alarm::~Alarm() { Timer::shared().remove(key_); }

}  // namespace querent::gate
