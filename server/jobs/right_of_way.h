#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace cascade::server {

// Pauses the job's process while detections run. A low priority alone does not keep them quick:
// with no core idle, the kernel puts the threads of one scan on the same core, and lets the job
// finish its time slice. Under a load that leaves no gaps the job runs on, at its priority.
// Thread-safe.
class RightOfWay {
 public:
  // 0 for none, which must be said before the process is reaped.
  void SetJob(pid_t process);

  void Run(const std::function<void()>& detection);

 private:
  using Clock = std::chrono::steady_clock;

  // Each of these needs the lock.
  void Count(int more_detections);
  bool IsOverdrawn() const;

  void EndPauses(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  pid_t job_ = 0;
  int detections_ = 0;
  bool paused_ = false;
  Clock::time_point counted_ = Clock::now();
  Clock::duration owed_{};  // Grows while detections run, and shrinks in the gaps.
  std::jthread resumer_{[this](const std::stop_token& stop) { EndPauses(stop); }};
};

}  // namespace cascade::server
