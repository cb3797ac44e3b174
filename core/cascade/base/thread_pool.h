#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cascade/base/export.h"

namespace cascade {

// The cores that this process may use: its affinity mask, cut to its container's CPU quota.
CASCADE_EXPORT int DefaultThreadCount();

// Bounds the threads that libcascade keeps busy. Work outside any pool uses every core.
// Thread-safe: however many callers share a pool, at most `threads` threads work at once.
class CASCADE_EXPORT ThreadPool {
 public:
  explicit ThreadPool(int threads = DefaultThreadCount());
  ~ThreadPool();

  // Runs `work` within the pool, on the calling thread if there is room, and waits for it.
  // Not to be called from within such work.
  void Run(const std::function<void()>& work);

  int threads() const;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

// Calls body(0) to body(count - 1) on the threads of the caller's pool, starting them in that
// order, and waits for all. Meant for bodies of 10 microseconds or more.
CASCADE_EXPORT void ParallelFor(size_t count, const std::function<void(size_t)>& body);

// How many threads the caller's pool has.
CASCADE_EXPORT int CurrentThreadCount();

}  // namespace cascade
