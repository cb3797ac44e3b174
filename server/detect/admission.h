#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

#include <absl/status/status.h>

#include "cascade/base/stop_check.h"

namespace cascade::server {

struct AdmissionLimits {
  int running = 1;
  int queued = 64;
  size_t queued_bytes = size_t{512} << 20;
  // Of those that run together. One that is larger by itself runs alone.
  size_t running_bytes = SIZE_MAX;
};

// Lets a few requests run at once and a few more wait, in the order of arrival. It is what bounds
// the memory of decoded images, and the delay under overload. Thread-safe.
class Admission {
 public:
  explicit Admission(AdmissionLimits limits) : limits_(limits) {}

  // Runs `work` on this thread when its turn comes. Fails at once with wire::OverloadedError if
  // the queue is full, and with CANCELLED if `stop` says so first. `bytes` is the request's size.
  absl::Status Run(size_t bytes, const StopCheck& stop, const std::function<void()>& work);

  int running() const;
  int queued() const;

 private:
  struct Waiter {
    size_t bytes = 0;
    std::condition_variable wake;
    bool admitted = false;
  };

  absl::Status Enter(size_t bytes, const StopCheck& stop);
  void Leave(size_t bytes);
  bool TryStart(size_t bytes);
  void StartWaiters();

  const AdmissionLimits limits_;
  mutable std::mutex mutex_;
  int running_ = 0;
  size_t running_bytes_ = 0;
  std::list<Waiter*> queue_;
  size_t queued_bytes_ = 0;
};

}  // namespace cascade::server
