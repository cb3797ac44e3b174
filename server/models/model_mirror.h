#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>

#include "server/models/model_cache.h"
#include "server/store/model_store.h"

namespace cascade::server {

// This server's copy of what the names in a shared database mean, so that detections need no trip
// there and go on without it. It also loads the versions that names and aliases lead to, as far as
// the cache has room. Thread-safe.
class ModelMirror {
 public:
  ModelMirror(ModelStore& store, ModelCache& cache) : store_(store), cache_(cache) {}

  // Makes the first copy, and follows the store from then on.
  absl::Status Start();

  // NOT_FOUND as of the latest copy, however old that has become.
  absl::StatusOr<v1::Model> Find(const std::string& reference);

  // Returns when Find, on this server and on any other, knows of what was stored before the call.
  void AwaitReplicas();

  // False from a failed or overdue check of the copy until the next that succeeds.
  bool IsCurrent();

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_lock<std::mutex> LockFresh();
  void Follow(const std::stop_token& stop);
  absl::Status Check();
  absl::Status Adopt(ModelIndex index);
  void LoadNext();

  ModelStore& store_;
  ModelCache& cache_;
  std::vector<std::string> to_load_;  // For the follower alone. The newest is last.

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::condition_variable checked_;
  ModelIndex index_;  // The follower, who alone writes it, reads it without the lock.
  Clock::time_point as_of_;
  bool wanted_ = false;
  bool current_ = true;
  std::jthread follower_;
};

}  // namespace cascade::server
