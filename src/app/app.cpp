#include "app/app.h"

#include <condition_variable>

namespace querent::app {
namespace {

constexpr Milliseconds kTendEvery{500};
constexpr Milliseconds kPruneEvery = std::chrono::hours(1);

}  // namespace

Result<std::unique_ptr<App>> App::open(Audience audience) {
  Home home = TRY(Home::open());
  return std::unique_ptr<App>(new App(std::move(home), audience));
}

void App::start_housekeeping() {
  housekeeper_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    auto pruned = Clock::now();
    while (!std::condition_variable_any().wait_for(lock, stop, kTendEvery, [&] { return stop.stop_requested(); })) {
      editor.sessions().tend(home.settings.idle_transaction);
      connections.close_idle();
      if (since(pruned) > kPruneEvery && home.store->prune(home.settings.retention)) pruned = Clock::now();
    }
  });
}

}  // namespace querent::app
