#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <limits>
#include <random>

#include "store/migrations.h"
#include "store/sqlite_file.h"

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"
#define CONNECTION_FIELDS                                                                            \
  "revision, name, url, agent_url, password_command, read_only AS 'readOnly:bool', allow_writes AS " \
  "'allowWrites:bool', "                                                                             \
  "from_api AS 'fromApi:bool'"
#define RUN_FIELDS                                                                                                     \
  "id AS runId, time, actor, connection AS connectionId, connection_url AS connectionUrl, mode, workflow, objective, " \
  "status, owner"

namespace querent::store {
namespace {

Parameter unless_empty(std::string_view text) { return text.empty() ? Parameter(nullptr) : Parameter(text); }

int64_t upper_id(const Filter& filter) { return filter.before_id.value_or(std::numeric_limits<int64_t>::max()); }

Result<json::object> only_row(Result<json::array> found, std::string_view kind, std::string_view name) {
  json::array rows = TRY(std::move(found));
  if (rows.empty()) return fail(Errc::not_found, "there is no {} \"{}\"", kind, name);
  return std::move(rows.front().as_object());
}

Result<> removed(Result<json::array> rows, std::string_view kind, std::string_view name) {
  TRY(only_row(std::move(rows), kind, name));
  return {};
}

SavedConnection to_connection(const json::value& row) {
  const auto text = [&](std::string_view key) { return std::string(text_of(member(row, key))); };
  return {.name = text("name"),
          .url = text("url"),
          .agent_url = text("agent_url"),
          .password_command = text("password_command"),
          .read_only = is_true(member(row, "readOnly")),
          .allow_writes = is_true(member(row, "allowWrites")),
          .from_api = is_true(member(row, "fromApi")),
          .revision = member(row, "revision").as_int64()};
}

}  // namespace

/// Tells living processes from dead ones: each locks one byte of a file, which the kernel frees however it ends.
class Store::Presence {
 public:
  explicit Presence(const std::filesystem::path& path)
      : fd_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)), own_(std::random_device()()) {
    flock lock = byte(own_);
    fcntl(fd_, F_OFD_SETLK, &lock);
  }
  Presence(const Presence&) = delete;
  ~Presence() { close(fd_); }

  int64_t own() const { return own_; }

  bool has_ended(int64_t owner) const {
    flock lock = byte(owner);
    return owner != own_ && fcntl(fd_, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
  }

 private:
  static flock byte(int64_t at) { return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = at, .l_len = 1}; }

  int fd_;
  int64_t own_;
};

Store::Store(std::unique_ptr<SqliteFile> file, std::unique_ptr<Presence> presence)
    : file_(std::move(file)), presence_(std::move(presence)) {}

Store::~Store() = default;

Result<std::unique_ptr<Store>> Store::open(const std::filesystem::path& folder) {
  auto file = TRY(SqliteFile::open(file_in(folder)));
  TRY(migrate(*file));
  return std::unique_ptr<Store>(new Store(std::move(file), std::make_unique<Presence>(folder / "processes.lock")));
}

Result<> Store::save_connection(const SavedConnection& connection) {
  return file_->execute(
      "REPLACE INTO connections VALUES (random(), ?, ?, ?, ?, ?, ?, ?)",
      {connection.name, connection.url, connection.agent_url, connection.password_command,
       int64_t{connection.read_only}, int64_t{connection.allow_writes}, int64_t{connection.from_api}});
}

Result<std::vector<SavedConnection>> Store::connections() {
  std::vector<SavedConnection> connections;
  for (const json::value& row : TRY(file_->query("SELECT " CONNECTION_FIELDS " FROM connections ORDER BY name"))) {
    connections.push_back(to_connection(row));
  }
  return connections;
}

Result<SavedConnection> Store::connection(std::string_view name) {
  auto rows = file_->query("SELECT " CONNECTION_FIELDS " FROM connections WHERE name = ?", {name});
  return to_connection(TRY(only_row(std::move(rows), "saved connection", name)));
}

Result<> Store::remove_connection(std::string_view name) {
  return removed(file_->query("DELETE FROM connections WHERE name = ? RETURNING name", {name}), "saved connection",
                 name);
}

Result<> Store::add_token(std::string_view name, std::string_view digest) {
  const auto added =
      TRY(file_->query("INSERT OR IGNORE INTO tokens VALUES (?, ?, " NOW ") RETURNING name", {name, digest}));
  if (added.empty()) return fail(Errc::usage, "there is a token \"{}\" already; revoke it first", name);
  return {};
}

Result<std::optional<std::string>> Store::token_name(std::string_view digest) {
  const json::array rows = TRY(file_->query("SELECT name FROM tokens WHERE digest = ?", {digest}));
  if (rows.empty()) return std::nullopt;
  return std::string(text_of(member(rows.front(), "name")));
}

Result<json::array> Store::tokens() { return file_->query("SELECT name, time FROM tokens ORDER BY name"); }

Result<> Store::remove_token(std::string_view name) {
  return removed(file_->query("DELETE FROM tokens WHERE name = ? RETURNING name", {name}), "token", name);
}

Result<> Store::add_audit(const AuditEvent& event) {
  return file_->execute("INSERT INTO audit VALUES (NULL, " NOW ", ?, ?, ?, ?, ?, ?, ?)",
                        {event.actor, event.connection, event.descriptor, event.refusal.empty() ? "allow" : "deny",
                         unless_empty(event.refusal), unless_empty(event.statement), unless_empty(event.run_id)});
}

Result<json::array> Store::audit(const Filter& filter) {
  return file_->query(
      "SELECT id, time, actor, connection AS connectionId, descriptor, decision, reason, statement, run_id AS runId"
      " FROM audit WHERE id < ?1 AND ?2 IN ('', actor) AND ?3 IN ('', connection) AND instr(descriptor, ?4) = 1"
      " AND ?5 IN ('', decision) AND (?6 = '' OR instr(lower(statement), lower(?6))) ORDER BY id DESC LIMIT ?7",
      {upper_id(filter), filter.actor, filter.connection, filter.descriptor, filter.decision, filter.text,
       filter.limit});
}

Result<> Store::add_history(const HistoryEntry& entry) {
  return file_->execute("INSERT INTO history VALUES (NULL, " NOW ", ?, ?, ?, ?, ?, ?, ?)",
                        {entry.actor, entry.connection, entry.sql, entry.outcome, unless_empty(entry.message),
                         entry.rows, entry.elapsed.count()});
}

Result<json::array> Store::history(const Filter& filter) {
  return file_->query(
      "SELECT id, time, actor, connection AS connectionId, sql, outcome, message, row_count AS rows, milliseconds"
      " FROM history WHERE id < ?1 AND ?2 IN ('', actor) AND ?3 IN ('', connection)"
      " AND (?4 = '' OR instr(lower(sql), lower(?4))) ORDER BY id DESC LIMIT ?5",
      {upper_id(filter), filter.actor, filter.connection, filter.text, filter.limit});
}

Result<> Store::save_query(std::string_view name, std::string_view sql, std::string_view connection) {
  return file_->execute("REPLACE INTO saved_queries VALUES (?, ?, ?, " NOW ")", {name, sql, connection});
}

Result<json::array> Store::saved_queries() {
  return file_->query(
      "SELECT name, sql, nullif(connection, '') AS connectionId, time FROM saved_queries ORDER BY name");
}

Result<> Store::remove_query(std::string_view name) {
  return removed(file_->query("DELETE FROM saved_queries WHERE name = ? RETURNING name", {name}), "saved query", name);
}

Result<> Store::add_run(const NewRun& run) {
  return file_->execute(
      "INSERT INTO runs VALUES (?, " NOW ", ?, ?, ?, ?, ?, 'running', NULL, ?, nullif(?, ''))",
      {run.id, run.actor, run.connection, run.mode, run.workflow, run.objective, presence_->own(), run.connection_url});
}

Result<> Store::add_run_event(std::string_view run_id, const json::object& event) {
  return file_->execute("INSERT INTO run_events SELECT ?1, coalesce(max(number), 0) + 1, json_set(?2, '$.time', " NOW
                        ")"
                        " FROM run_events WHERE run_id = ?1",
                        {run_id, to_text(event)});
}

Result<> Store::finish_run(std::string_view run_id, std::string_view status, const json::value& answer) {
  return file_->execute("UPDATE runs SET status = ?, answer = ? WHERE id = ?", {status, to_text(answer), run_id});
}

Result<json::object> Store::run(std::string_view run_id) {
  auto rows = file_->query("SELECT " RUN_FIELDS ", answer AS 'answer:json' FROM runs WHERE id = ?", {run_id});
  json::object run = TRY(only_row(std::move(rows), "run", run_id));
  if (TRY(settle_owner(run))) return this->run(run_id);
  return run;
}

Result<json::array> Store::runs(const Filter& filter) {
  json::array runs =
      TRY(file_->query("SELECT " RUN_FIELDS " FROM runs WHERE ?1 IN ('', actor) AND ?2 IN ('', connection)"
                       " AND ?4 IN ('', coalesce(connection_url, ?4)) ORDER BY rowid DESC LIMIT ?3",
                       {filter.actor, filter.connection, filter.limit, filter.connection_url}));
  bool changed = false;
  for (json::value& run : runs) changed |= TRY(settle_owner(run.as_object()));
  return changed ? this->runs(filter) : runs;
}

/// Takes the owner out of `run`, and says whether the run has changed because that process is gone.
Result<bool> Store::settle_owner(json::object& run) {
  const int64_t owner = run.at("owner").as_int64();
  run.erase("owner");
  if (text_of(run.at("status")) != "running" || !presence_->has_ended(owner)) return false;
  TRY(file_->execute("UPDATE runs SET status = 'interrupted' WHERE owner = ? AND status = 'running'", {owner}));
  return true;
}

Result<json::array> Store::run_events(std::string_view run_id, int64_t after) {
  const json::array rows = TRY(file_->query(
      "SELECT json_set(event, '$.id', number) AS 'event:json' FROM run_events WHERE run_id = ? AND number > ?"
      " ORDER BY number",
      {run_id, after}));
  return json_array(rows, [](const json::value& row) { return member(row, "event"); });
}

Result<> Store::prune(const Retention& retention) {
  // Ids grow with time, so finding the first record to keep reads only those that go.
#define PRUNE(table)                                                       \
  "DELETE FROM " table " WHERE rowid < coalesce((SELECT rowid FROM " table \
  " WHERE time >= strftime('%Y-%m-%dT%H:%M:%fZ', 'now', -? || ' days') ORDER BY rowid LIMIT 1), 1 << 62)"
  if (retention.audit_days > 0) TRY(file_->execute(PRUNE("audit"), {retention.audit_days}));
  if (retention.history_days == 0) return {};
  TRY(file_->execute(PRUNE("history"), {retention.history_days}));
  return file_->execute(PRUNE("runs"), {retention.history_days});
}

}  // namespace querent::store
