#include "server/detect/admission.h"

#include <absl/cleanup/cleanup.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/status.h"

namespace cascade::server {
namespace {

// How soon an abandoned request gives up its place. Each look interrupts a scan.
constexpr std::chrono::milliseconds kStopPoll(100);

absl::Status Abandoned() { return absl::CancelledError("the request ended before its turn came"); }

}  // namespace

absl::Status Admission::Run(size_t bytes, const StopCheck& stop,
                            const std::function<void()>& work) {
  CASCADE_RETURN_IF_ERROR(Enter(bytes, stop));
  const absl::Cleanup leave = [&] { Leave(bytes); };
  if (ShouldStop(stop)) return Abandoned();
  work();
  return absl::OkStatus();
}

int Admission::running() const {
  const std::lock_guard lock(mutex_);
  return running_;
}

int Admission::queued() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

absl::Status Admission::Enter(size_t bytes, const StopCheck& stop) {
  std::unique_lock lock(mutex_);
  if (queue_.empty() && TryStart(bytes)) return absl::OkStatus();
  if (std::ssize(queue_) >= limits_.queued || queued_bytes_ + bytes > limits_.queued_bytes) {
    return wire::OverloadedError("the server's queue is full: try again shortly");
  }
  Waiter waiter{bytes};
  const auto place = queue_.insert(queue_.end(), &waiter);
  queued_bytes_ += bytes;
  for (bool stopped = false;
       !stopped && !waiter.wake.wait_for(lock, kStopPoll, [&] { return waiter.admitted; });) {
    lock.unlock();
    stopped = ShouldStop(stop);
    lock.lock();
  }
  queued_bytes_ -= bytes;
  if (waiter.admitted) return absl::OkStatus();
  queue_.erase(place);
  StartWaiters();
  return Abandoned();
}

void Admission::Leave(size_t bytes) {
  const std::lock_guard lock(mutex_);
  --running_;
  running_bytes_ -= bytes;
  StartWaiters();
}

bool Admission::TryStart(size_t bytes) {
  if (running_ >= limits_.running) return false;
  if (running_ > 0 && running_bytes_ + bytes > limits_.running_bytes) return false;
  ++running_;
  running_bytes_ += bytes;
  return true;
}

// Places pass straight to the next in line, so that no newcomer overtakes them.
void Admission::StartWaiters() {
  for (; !queue_.empty() && TryStart(queue_.front()->bytes); queue_.pop_front()) {
    queue_.front()->admitted = true;
    queue_.front()->wake.notify_one();
  }
}

}  // namespace cascade::server
