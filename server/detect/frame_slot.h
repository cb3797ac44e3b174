#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "cascade/v1/detection.pb.h"

namespace cascade::server {

// Holds the one frame of a stream that waits for its scan, between the thread that reads the
// stream and the thread that scans.
class FrameSlot {
 public:
  struct Taken {
    v1::StreamDetectRequest frame;
    int skipped = 0;  // Since the one taken before.
  };

  // Replaces a waiting frame that allows it, and otherwise waits for that to be taken.
  void Put(v1::StreamDetectRequest frame) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !waiting_ || waiting_->frame.newest_only(); });
    waiting_ = Taken{std::move(frame), waiting_ ? waiting_->skipped + 1 : 0};
    changed_.notify_all();
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  // Waits for a frame. Nothing once the slot is closed and empty.
  std::optional<Taken> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return waiting_ || closed_; });
    changed_.notify_all();
    return std::exchange(waiting_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Taken> waiting_;
  bool closed_ = false;
};

}  // namespace cascade::server
