#include "app/sessions.h"

namespace querent::app {
namespace {

constexpr size_t kMostSessions = 1000;
constexpr Milliseconds kKeepPlain = std::chrono::minutes(5);
constexpr Milliseconds kKeepState = std::chrono::hours(8);
constexpr Milliseconds kKeepNotices = std::chrono::hours(24 * 7);

/// Gives whether there is anything left to keep.
bool tend_one(Session& session, const std::string& actor, Milliseconds patience) {
  const Milliseconds idle = since(session.last_used);
  if (session.link && session.link->holds_table_locks() && idle >= patience) {
    // UNLOCK TABLES would commit an open transaction.
    session.lose_link(fmt::format("the connection was idle for {:g} s", in_seconds(patience)));
  }
  if (session.link && session.link->in_transaction() && idle >= patience) {
    const std::string cause = fmt::format("it was idle for {:g} s", in_seconds(patience));
    session.untold_loss = {true, cause};
    if (!session.database->gate().roll_back({.actor = actor}, *session.link)) session.lose_link(cause);
  }
  if (session.link && idle > (session.link->has_state() ? kKeepState : kKeepPlain)) {
    session.lose_link("the idle connection was closed");
  }
  const bool has_news = session.untold_loss || !session.untold_notices.empty();
  return session.link || idle < (has_news ? kKeepNotices : kKeepPlain);
}

}  // namespace

void Session::lose_link(std::string_view cause) {
  if (!link) return;
  if (link->in_transaction() || (link->holds_table_locks() && !untold_loss))
    untold_loss = {link->in_transaction(), std::string(cause)};
  if (link->has_state()) {
    untold_notices.push_back(fmt::format("{}; its variables, settings and temporary tables are gone", cause));
  }
  link.reset();
}

Result<std::shared_ptr<Session>> Sessions::get(const std::string& actor, const std::string& connection,
                                               const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const Key key{actor, connection, id};
  if (const auto found = sessions_.find(key); found != sessions_.end()) return found->second;
  if (sessions_.size() >= kMostSessions)
    return fail(Errc::busy, "{} editor sessions are open; close some", kMostSessions);
  return sessions_[key] = std::make_shared<Session>();
}

json::object Sessions::state(const std::string& actor, const std::string& connection, const std::string& id) {
  json::object state{{"running", false}, {"inTransaction", false}, {"rolledBack", nullptr}};
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find({actor, connection, id});
  if (found == sessions_.end()) return state;
  Session& session = *found->second;
  const std::unique_lock busy(session.busy, std::try_to_lock);
  state["running"] = !busy;
  if (!busy) return state;
  state["inTransaction"] = session.link && session.link->in_transaction();
  if (!session.current_database.empty()) state["database"] = session.current_database;
  if (session.untold_loss && session.untold_loss->was_transaction) state["rolledBack"] = session.untold_loss->cause;
  return state;
}

void Sessions::close(const std::string& actor, const std::string& connection, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase({actor, connection, id});
}

void Sessions::tend(Milliseconds patience) {
  std::unique_lock lock(mutex_);
  auto all = sessions_;
  lock.unlock();
  for (const auto& [key, session] : all) {
    const std::unique_lock busy(session->busy, std::try_to_lock);
    if (!busy || tend_one(*session, std::get<0>(key), patience)) continue;
    const std::scoped_lock relock(mutex_);
    // Beyond the map and our copy of it, a run may just have taken the session.
    if (session.use_count() == 2) sessions_.erase(key);
  }
}

}  // namespace querent::app
