#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <utility>

#include <absl/status/status.h>

#include "cascade/base/thread_pool.h"

namespace cascade {

// ParallelFor for a body that can fail. Gives the error with the lowest index, whatever the
// threads, and starts no body beyond one that has failed.
inline absl::Status TryEach(size_t count, const std::function<absl::Status(size_t)>& body) {
  std::mutex mutex;
  std::atomic<size_t> failed = count;
  absl::Status error;
  ParallelFor(count, [&](size_t index) {
    if (index > failed) return;
    absl::Status status = body(index);
    if (status.ok()) return;
    const std::scoped_lock lock(mutex);
    if (index > failed) return;
    failed = index;
    error = std::move(status);
  });
  return error;
}

}  // namespace cascade
