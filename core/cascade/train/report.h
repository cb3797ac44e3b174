#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cascade/eval/figures.h"
#include "cascade/train/options.h"

namespace cascade {

// The rates of a stage on its own samples, once it has so many trees: a row of the N/HR/FA table.
struct RoundReport {
  double hit_rate = 0;
  double false_alarm_rate = 0;

  bool operator==(const RoundReport&) const = default;
};

struct StageReport {
  int positives_kept = 0;      // Passed the earlier stages, and were trained on.
  int positives_consumed = 0;  // Were tried to find those.
  int negatives = 0;
  int64_t windows_scanned = 0;      // Background windows tried in the refill for this stage.
  double acceptance_ratio = 0;      // The share of them that passed the earlier stages.
  std::vector<RoundReport> rounds;  // One for each tree; the last holds the stage's own rates.
  double seconds = 0;               // Refill and boosting, by the clock.
};

enum class StopReason {
  kStagesDone,            // As many stages as were asked for.
  kFalseAlarmReached,     // The acceptance ratio fell to max_false_alarm_rate ^ stages.
  kAcceptanceRatioBreak,  // It fell to acceptance_ratio_break.
  kBackgroundsExhausted,  // Too few background windows still pass to train on.
  kNoProgress,            // A further stage could not tell the samples apart.
  kStopped,               // By the StopCheck.
};

struct TrainReport {
  TrainOptions settings;  // The options, with every derived value set.
  int examples = 0;       // Objects and crops in the data, before augmentation.
  int backgrounds = 0;    // Photos that negatives come from.
  std::vector<StageReport> stages;
  std::vector<std::string> warnings;  // Whole sentences. The list only grows.
  // Set when training has ended.
  std::optional<StopReason> stop_reason;
  std::string stop_message;              // The reason as a sentence, with its figures.
  std::optional<EvalFigures> held_back;  // On the photos that were held back, if any were.
};

enum class TrainPhase { kLoading, kMining, kBoosting, kEvaluating };

struct TrainProgress {
  TrainPhase phase = TrainPhase::kLoading;
  int stage = 0;  // The one being made, from 0.
  // Loading: files read. Mining: negatives found. Boosting: trees grown, of at most `total`.
  // Evaluating: photos scanned.
  int64_t done = 0;
  int64_t total = 0;
  double windows_per_second = 0;  // Of the latest mining.
  // An estimate for the whole job, should it run all its stages. Unset until there is a basis.
  std::optional<double> seconds_left;
};

}  // namespace cascade
