#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "server/models/served_model.h"
#include "server/store/model_store.h"

namespace cascade::server {

// Stored versions that are ready to scan, kept under the references that were last used. So a
// version goes when its name moves on, or when others need its room. Thread-safe.
class ModelCache {
 public:
  // `capacity` counts the bytes of the models' files.
  explicit ModelCache(ModelStore& store, int64_t capacity = int64_t{256} << 20)
      : store_(store), capacity_(capacity) {}

  // Null unless it is in memory.
  ServedModelPtr Find(const v1::Model& version);
  // Gives `version`, or what `reference` has come to mean since it meant that.
  absl::StatusOr<ServedModelPtr> Load(const std::string& reference, const v1::Model& version);

  void Keep(const std::string& reference, ServedModelPtr model);
  bool Keeps(const std::string& reference);
  bool HasRoomFor(const v1::Model& version);
  void DropIf(const std::function<bool(const std::string& reference, const v1::Model&)>& is_stale);

 private:
  using Entries = std::list<std::pair<std::string, ServedModelPtr>>;

  void Drop(Entries::iterator entry);

  ModelStore& store_;
  const int64_t capacity_;
  std::mutex load_mutex_;  // So that a burst of requests for a new version parses it once.
  std::mutex mutex_;
  Entries entries_;  // The latest used first.
  std::map<std::string, Entries::iterator> by_reference_;
  std::map<std::string, std::weak_ptr<const ServedModel>> by_version_;
  int64_t bytes_ = 0;
};

}  // namespace cascade::server
