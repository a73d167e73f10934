#include "app/schema_cache.h"

#include <algorithm>

namespace querent::app {
namespace {

constexpr Milliseconds kRenewAfter{30000};
constexpr Milliseconds kTooOld{600000};
constexpr Milliseconds kCancelPoll{50};

bool has(const std::vector<std::string>& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

}  // namespace

SchemaCache::Copy SchemaCache::current() {
  const std::scoped_lock lock(mutex_);
  return copy_.began > invalidated_ ? copy_ : Copy();
}

Result<catalog::Contents> SchemaCache::read(const gate::Caller& caller) {
  if (database_.empty()) return gate_.read_schema(caller);
  catalog::Contents contents = TRY(gate_.read_schema(caller, {.schemas = {database_}}));
  contents.search_path = contents.read_schemas;
  // Only a read of the connection's own schemas lists the functions, and it lists those of all.
  contents.functions = TRY(gate_.read_schema(caller, {.names_only = true})).functions;
  return contents;
}

Result<SchemaCache*> SchemaCache::in(const gate::Caller& caller, const std::string& database) {
  const system::Address& address = gate_.target().address;
  if (database.empty() || database == address.database || address.engine != Engine::mysql) return this;
  if (const std::scoped_lock lock(mutex_); others_.contains(database)) return others_[database].get();
  auto other = std::make_unique<SchemaCache>(gate_);
  other->database_ = database;
  // A name that is no database is not kept.
  TRY(other->warm(caller));
  const std::scoped_lock lock(mutex_);
  return others_.try_emplace(database, std::move(other)).first->second.get();
}

Result<CatalogPtr> SchemaCache::warm(const gate::Caller& caller) {
  const Copy copy = current();
  if (!copy.catalog || since(copy.began) > kTooOld) return read_since(caller, Clock::now() - kTooOld);
  if (since(copy.began) > kRenewAfter && !is_renewing_.exchange(true)) {
    std::jthread renewer([this, actor = caller.actor](const std::stop_token& stop) {
      // If the database has gone, the next caller should hear of it and not get the old copy.
      if (!read_since({.actor = actor, .stop = stop}, Clock::now())) invalidate();
      is_renewing_ = false;
    });
    const std::scoped_lock lock(mutex_);
    std::swap(renewer_, renewer);
  }
  return copy.catalog;
}

Result<CatalogPtr> SchemaCache::read_since(const gate::Caller& caller, Clock::time_point time) {
  std::unique_lock reading(reading_, std::defer_lock);
  do {
    if (const Copy copy = current(); copy.catalog && copy.began >= time) return copy.catalog;
    if (caller.stop.stop_requested()) return fail(Errc::cancelled, "the schema read was cancelled");
  } while (!reading.try_lock_until(std::chrono::system_clock::now() + kCancelPoll));
  if (const Copy copy = current(); copy.catalog && copy.began >= time) return copy.catalog;

  const auto began = Clock::now();
  auto catalog = std::make_shared<const catalog::Catalog>(TRY(read(caller)));
  const std::scoped_lock lock(mutex_);
  copy_ = {catalog, began};
  return catalog;
}

Result<CatalogPtr> SchemaCache::extended(const gate::Caller& caller, const CatalogPtr& base,
                                         const std::vector<std::string>& schemas) {
  CatalogPtr known = base;
  if (const std::scoped_lock lock(mutex_); extension_base_.lock() == base) known = extension_;
  std::vector<std::string> missing;
  for (const std::string& schema : known->contents().unread_schemas) {
    if (has(schemas, schema)) missing.push_back(schema);
  }
  if (missing.empty()) return known;

  catalog::Contents more = TRY(gate_.read_schema(caller, {.schemas = missing}));
  catalog::Contents all = known->contents();
  std::erase_if(all.unread_schemas, [&](const std::string& schema) { return has(missing, schema); });
  all.read_schemas.insert(all.read_schemas.end(), missing.begin(), missing.end());
  for (catalog::Table& table : more.tables) {
    if (known->find(table.schema, table.name) == nullptr) all.tables.push_back(std::move(table));
  }
  const std::scoped_lock lock(mutex_);
  extension_base_ = base;
  return extension_ = std::make_shared<const catalog::Catalog>(std::move(all));
}

void SchemaCache::invalidate() {
  const std::scoped_lock lock(mutex_);
  invalidated_ = Clock::now();
  for (const auto& [database, other] : others_) other->invalidate();
}

}  // namespace querent::app
