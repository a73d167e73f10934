#pragma once

#include <memory>
#include <thread>

#include "app/connections.h"
#include "app/editor.h"
#include "app/home.h"

namespace querent::app {

/// The use cases, for every front end. Any thread may call them.
class App {
 public:
  static Result<std::unique_ptr<App>> open(Audience audience);

  /// For a process that stays: from now on idle transactions are rolled back, idle connections closed and old
  /// records removed.
  void start_housekeeping();

  Home home;
  Connections connections;
  Editor editor;

 private:
  App(Home opened, Audience audience) : home(std::move(opened)), connections(home, audience), editor(home) {}

  std::jthread housekeeper_;
};

}  // namespace querent::app
