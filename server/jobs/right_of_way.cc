#include "server/jobs/right_of_way.h"

#include <algorithm>
#include <csignal>

#include <absl/cleanup/cleanup.h>

namespace cascade::server {
namespace {

// Detections may hold the job up for this many parts of the time for each that they leave it.
constexpr int kPauseRatio = 4;
constexpr std::chrono::milliseconds kMostOwed(500);
// For the answer to leave. A job that was resumed at once would take the core from it.
constexpr std::chrono::microseconds kReplyTime(300);

}  // namespace

void RightOfWay::SetJob(pid_t process) {
  const std::lock_guard lock(mutex_);
  job_ = process;
  paused_ = false;
}

void RightOfWay::Run(const std::function<void()>& detection) {
  std::unique_lock lock(mutex_);
  Count(1);
  const bool pause = job_ != 0 && !paused_ && !IsOverdrawn();
  if (pause) paused_ = kill(job_, SIGSTOP) == 0;
  lock.unlock();
  const absl::Cleanup end = [&] {
    lock.lock();
    Count(-1);
    if (paused_ && (detections_ == 0 || IsOverdrawn())) changed_.notify_one();
  };
  if (pause) {
    changed_.notify_one();
    // A process stops only once it has run to see the signal, and this thread may have its core.
    std::this_thread::sleep_for(std::chrono::microseconds(10));
  }
  detection();
}

void RightOfWay::Count(int more_detections) {
  const Clock::time_point now = Clock::now();
  owed_ += (now - counted_) * (detections_ > 0 ? 1 : -kPauseRatio);
  owed_ = std::clamp<Clock::duration>(owed_, {}, 2 * kMostOwed);
  counted_ = now;
  detections_ += more_detections;
}

bool RightOfWay::IsOverdrawn() const { return owed_ >= kMostOwed; }

void RightOfWay::EndPauses(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return paused_; }) && !stop.stop_requested()) {
    changed_.wait_for(lock, stop, kMostOwed, [&] { return detections_ == 0 || IsOverdrawn(); });
    lock.unlock();
    std::this_thread::sleep_for(kReplyTime);
    lock.lock();
    Count(0);
    if (paused_ && (detections_ == 0 || IsOverdrawn())) {
      kill(job_, SIGCONT);
      paused_ = false;
    }
  }
}

}  // namespace cascade::server
