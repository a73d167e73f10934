#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "app/connections.h"

namespace querent::app {

/// The connection that one editor tab or shell keeps. Lock `busy` to touch the rest.
struct Session {
  std::timed_mutex busy;
  DatabasePtr database;
  std::optional<gate::Link> link;
  /// What USE last chose, for a new connection to take up.
  std::string current_database;
  Clock::time_point last_used = Clock::now();
  /// What was ended behind its owner's back, though the next statement may count on it.
  struct Loss {
    /// Otherwise it was table locks.
    bool was_transaction = false;
    std::string cause;
  };
  /// Nothing more runs until they have been told.
  std::optional<Loss> untold_loss;
  std::vector<std::string> untold_notices;

  /// Lets go of the connection, and notes for the owner what went with it.
  void lose_link(std::string_view cause);
};

class Sessions {
 public:
  Result<std::shared_ptr<Session>> get(const std::string& actor, const std::string& connection, const std::string& id);

  /// `{running, inTransaction, rolledBack}`, the last being the cause or null.
  json::object state(const std::string& actor, const std::string& connection, const std::string& id);

  /// Rolls back what it has open.
  void close(const std::string& actor, const std::string& connection, const std::string& id);

  /// Ends transactions and table locks that have been idle for `patience`, and frees connections that hold nothing.
  void tend(Milliseconds patience);

 private:
  using Key = std::tuple<std::string, std::string, std::string>;

  std::mutex mutex_;
  std::map<Key, std::shared_ptr<Session>> sessions_;
};

}  // namespace querent::app
