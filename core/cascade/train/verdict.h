#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cascade/train/report.h"

// When a job ends, and what the user is told about it. Each function takes the job's report so far.
namespace cascade {

struct Ending {
  StopReason reason = StopReason::kStagesDone;
  std::string message;
};

Ending AllStagesDone(const TrainReport& report);
Ending Stopped(const TrainReport& report);
Ending NoProgress(const TrainReport& report);
Ending NoPositives(size_t stock);

// The acceptance ratio at which the job has done what was asked.
double LeastAcceptanceRatio(const TrainReport& report);

// Why not to train `next`, whose samples are refilled, if there is a reason. Warns of shortfalls.
std::optional<Ending> JudgeRefill(const StageReport& next, size_t quota, bool exhausted,
                                  TrainReport& report);

// Warns if the latest stage missed its false-alarm rate.
void JudgeStage(TrainReport& report);

// Records the ending, and warns if the data was too easy for the result to mean much.
void Conclude(Ending ending, TrainReport& report);

struct Outlook {
  int stages_left = 0;
  double growth = 1;  // The windows that they scan on average, over those of the latest.
};

// What the stages so far suggest for the rest. There must be one. No refill scans more than
// `windows`, which are all that the backgrounds have left to offer.
Outlook LookAhead(const TrainReport& report, double windows);

}  // namespace cascade
