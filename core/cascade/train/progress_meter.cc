#include "cascade/train/progress_meter.h"

#include <algorithm>
#include <utility>

namespace cascade {

ProgressMeter::ProgressMeter(std::function<void(const TrainProgress&)> listener)
    : listener_(std::move(listener)) {}

void ProgressMeter::Loading(int64_t done, int64_t total) {
  Tell(TrainPhase::kLoading, done, total);
}

void ProgressMeter::BeginStage(int stage) {
  progress_.stage = stage;
  stage_start_ = Clock::now();
  mining_seconds_ = 0;
}

void ProgressMeter::Mining(int64_t found, int64_t quota, int64_t windows) {
  mining_seconds_ = SecondsInStage();
  progress_.windows_per_second = static_cast<double>(windows) / std::max(mining_seconds_, 1e-6);
  Tell(TrainPhase::kMining, found, quota);
}

void ProgressMeter::Boosting(int trees, int max_trees) {
  Tell(TrainPhase::kBoosting, trees, max_trees);
}

double ProgressMeter::EndStage(int stages_left, double growth) {
  // An early refill takes its time in decoding, which does not grow; only scanning does, and on
  // common machines it does about this many windows a second.
  constexpr double kScanRate = 2e8;
  const double seconds = SecondsInStage();
  const double scanning = mining_seconds_ * std::min(progress_.windows_per_second / kScanRate, 1.0);
  forecast_ = stages_left * (seconds + scanning * (growth - 1));
  return seconds;
}

double ProgressMeter::SecondsInStage() const {
  return std::chrono::duration<double>(Clock::now() - stage_start_).count();
}

void ProgressMeter::Tell(TrainPhase phase, int64_t done, int64_t total) {
  if (!listener_ || Clock::now() < next_telling_) return;
  next_telling_ = Clock::now() + std::chrono::milliseconds(100);
  progress_.phase = phase;
  progress_.done = done;
  progress_.total = total;
  if (forecast_) progress_.seconds_left = std::max(*forecast_ - SecondsInStage(), 0.0);
  listener_(progress_);
}

}  // namespace cascade
