#include "server/models/model_cache.h"

#include <algorithm>

#include <absl/time/clock.h>

#include "cascade/base/status_macros.h"
#include "cascade/model/xml.h"
#include "cascade/wire/names.h"

namespace cascade::server {
namespace {

// Or all who are in line would each wait their own turn for a database that hangs.
constexpr absl::Duration kLoadPatience = absl::Seconds(10);

int64_t Cost(const v1::Model& version) { return std::max<int64_t>(version.size_bytes(), 16 << 10); }

// With the digest, since a database that is restored from a backup gives its numbers out again.
std::string Key(const v1::Model& version) {
  return wire::VersionName(version) + " " + version.sha256();
}

}  // namespace

ServedModelPtr ModelCache::Find(const v1::Model& version) {
  const std::lock_guard lock(mutex_);
  const auto found = by_version_.find(Key(version));
  return found == by_version_.end() ? nullptr : found->second.lock();
}

absl::StatusOr<ServedModelPtr> ModelCache::Load(const std::string& reference,
                                                const v1::Model& version) {
  if (ServedModelPtr loaded = Find(version)) return loaded;
  const absl::Time give_up = absl::Now() + kLoadPatience;
  const std::lock_guard load_lock(load_mutex_);
  if (ServedModelPtr loaded = Find(version)) return loaded;
  if (absl::Now() > give_up) {
    return absl::UnavailableError("the database is too slow to give out this model: try again");
  }
  CASCADE_ASSIGN_OR_RETURN(const ModelFile file, store_.GetFile(reference));
  if (ServedModelPtr loaded = Find(file.facts)) return loaded;
  CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(file.xml));
  ServedModelPtr served = std::make_shared<ServedModel>(file.facts, Scanner(model));
  const std::lock_guard lock(mutex_);
  std::erase_if(by_version_, [](const auto& entry) { return entry.second.expired(); });
  by_version_[Key(file.facts)] = served;
  return served;
}

void ModelCache::Keep(const std::string& reference, ServedModelPtr model) {
  const std::lock_guard lock(mutex_);
  if (const auto old = by_reference_.find(reference); old != by_reference_.end()) Drop(old->second);
  bytes_ += Cost(model->facts);
  by_reference_[reference] = entries_.emplace(entries_.begin(), reference, std::move(model));
  while (bytes_ > capacity_ && entries_.size() > 1) Drop(std::prev(entries_.end()));
}

bool ModelCache::Keeps(const std::string& reference) {
  const std::lock_guard lock(mutex_);
  return by_reference_.contains(reference);
}

bool ModelCache::HasRoomFor(const v1::Model& version) {
  const std::lock_guard lock(mutex_);
  return bytes_ + Cost(version) <= capacity_;
}

void ModelCache::DropIf(const std::function<bool(const std::string&, const v1::Model&)>& is_stale) {
  const std::lock_guard lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    if (const auto entry = next++; is_stale(entry->first, entry->second->facts)) Drop(entry);
  }
}

void ModelCache::Drop(Entries::iterator entry) {
  bytes_ -= Cost(entry->second->facts);
  by_reference_.erase(entry->first);
  entries_.erase(entry);
}

}  // namespace cascade::server
