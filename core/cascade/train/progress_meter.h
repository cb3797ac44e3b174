#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "cascade/train/report.h"

namespace cascade {

// Times a job, and tells a listener how far it is, at most ten times a second.
class ProgressMeter {
 public:
  explicit ProgressMeter(std::function<void(const TrainProgress&)> listener);

  void Loading(int64_t done, int64_t total);

  void BeginStage(int stage);
  void Mining(int64_t found, int64_t quota, int64_t windows);
  void Boosting(int trees, int max_trees);
  // Returns the stage's seconds. From them it forecasts `stages_left` more, which on average scan
  // `growth` times its windows.
  double EndStage(int stages_left, double growth);

 private:
  using Clock = std::chrono::steady_clock;

  double SecondsInStage() const;
  void Tell(TrainPhase phase, int64_t done, int64_t total);

  std::function<void(const TrainProgress&)> listener_;
  TrainProgress progress_;
  Clock::time_point stage_start_ = Clock::now();
  Clock::time_point next_telling_;
  double mining_seconds_ = 0;
  std::optional<double> forecast_;  // Of the seconds left at the start of this stage.
};

}  // namespace cascade
