#pragma once

#include <cstdint>

#include "cascade/base/stop_check.h"

namespace cascade {

// Polls a StopCheck after about each millisecond of work. One for each thread.
class Pacer {
 public:
  explicit Pacer(const StopCheck& stop) : stop_(stop) {}

  // Counts `splits` evaluations of a vector of windows. True if the scan is to end.
  bool Stopped(int64_t splits = 0) {
    work_ += splits;
    if (work_ >= kSplitsPerPoll) {
      work_ = 0;
      stopped_ = stopped_ || ShouldStop(stop_);
    }
    return stopped_;
  }

 private:
  static constexpr int64_t kSplitsPerPoll = 200'000;

  const StopCheck& stop_;
  int64_t work_ = kSplitsPerPoll;
  bool stopped_ = false;
};

}  // namespace cascade
