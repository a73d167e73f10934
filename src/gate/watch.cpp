#include "gate/watch.h"

#include "engines/driver.h"

namespace querent::gate {
namespace {

// An interrupt is lost if it arrives before the statement does, so it is repeated.
constexpr Milliseconds kRepeat{200};
constexpr Milliseconds kGrace{3000};

}  // namespace

Watch::Watch(engines::Driver& driver, std::optional<Milliseconds> timeout, const std::stop_token& cancel,
             const std::stop_token& also_cancel)
    : driver_(driver),
      timeout_(timeout),
      on_cancel_(cancel, [this] { stop(Cause::cancelled); }),
      on_other_cancel_(also_cancel, [this] { stop(Cause::cancelled); }) {
  if (timeout) alarm_.emplace(start_ + *timeout, [this] { stop(Cause::deadline); });
}

void Watch::stop(Cause cause) {
  const std::scoped_lock lock(mutex_);
  if (done_ || is_stopping()) return;
  cause_ = cause;
  interrupter_ = std::thread([this] { interrupt_until_done(); });
}

void Watch::interrupt_until_done() {
  for (const auto start = Clock::now();;) {
    const Result<> sent = driver_.interrupt();
    std::unique_lock lock(mutex_);
    if (!sent) interrupt_failure_ = sent.error().message;
    if (finished_.wait_for(lock, kRepeat, [this] { return done_; })) return;
    if (since(start) > kGrace && !severed_) severed_ = driver_.sever();
  }
}

Watch::Cause Watch::finish() {
  {
    const std::scoped_lock lock(mutex_);
    // The server's own limit may have won the race, and a SLEEP that it ends looks like a success.
    if (!done_ && !is_stopping() && timeout_ && since(start_) >= *timeout_) cause_ = Cause::deadline;
    done_ = true;
  }
  finished_.notify_one();
  if (interrupter_.joinable()) {
    interrupter_.join();
    if (!severed_) driver_.absorb_interrupt();
  }
  return cause_;
}

Error Watch::error(const Result<>& outcome) const {
  const bool timed_out = cause_ == Cause::deadline;
  const std::string what = timed_out ? fmt::format("timed out after {:g} s", in_seconds(*timeout_)) : "was cancelled";
  if (outcome || outcome.error().code != Errc::database_unreachable) {
    return {timed_out ? Errc::timeout : Errc::cancelled, "the statement " + what};
  }
  return {
      Errc::database_unreachable,
      fmt::format("the statement {}, but the server did not confirm that it stopped{}, so the connection was closed",
                  what, interrupt_failure_.empty() ? "" : " (" + interrupt_failure_ + ")")};
}

}  // namespace querent::gate
