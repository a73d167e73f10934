#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "catalog/catalog.h"
#include "gate/gate.h"

namespace querent::app {

using CatalogPtr = std::shared_ptr<const catalog::Catalog>;

/// Keeps a database's schema warm. Callers that meet share one read.
class SchemaCache {
 public:
  explicit SchemaCache(gate::Gate& gate) : gate_(gate) {}

  /// The cache of what a MySQL session sees after USE of `database`, which lives as long as this one. It is this one
  /// for an empty name, and on other engines.
  Result<SchemaCache*> in(const gate::Caller& caller, const std::string& database);

  /// A recent copy. One that is getting old is renewed in the background.
  Result<CatalogPtr> warm(const gate::Caller& caller);

  /// A copy whose read began no earlier than `time`.
  Result<CatalogPtr> read_since(const gate::Caller& caller, Clock::time_point time);

  /// `base` with more of its unread schemas. The last such catalog is kept for as long as its base is current.
  Result<CatalogPtr> extended(const gate::Caller& caller, const CatalogPtr& base,
                              const std::vector<std::string>& schemas);

  void invalidate();

 private:
  struct Copy {
    CatalogPtr catalog;
    Clock::time_point began;
  };

  Copy current();
  Result<catalog::Contents> read(const gate::Caller& caller);

  gate::Gate& gate_;
  /// Empty unless `in` has made it.
  std::string database_;
  std::timed_mutex reading_;
  std::mutex mutex_;
  Copy copy_;
  Clock::time_point invalidated_;
  std::weak_ptr<const catalog::Catalog> extension_base_;
  CatalogPtr extension_;
  std::atomic<bool> is_renewing_ = false;
  std::jthread renewer_;
  std::map<std::string, std::unique_ptr<SchemaCache>> others_;
};

}  // namespace querent::app
