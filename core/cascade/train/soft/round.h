#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/report.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/soft_plan.h"

namespace cascade {

struct RoundResult {
  ModelSpec spec;                  // Without stages if no tree could be grown.
  std::vector<RoundReport> rates;  // After each tree, at a score of 0.
  float weak_positive = 0;         // The score that one positive in twenty is below.
};

// Boosts a soft cascade of up to so many trees from scratch. `round` varies the seed.
RoundResult BoostRound(const SoftPlan& plan, const SoftFamily& family,
                       std::span<const Sample> positives, std::span<const Sample> negatives,
                       int trees, int round, const StopCheck& stop, ProgressMeter& meter);

}  // namespace cascade
