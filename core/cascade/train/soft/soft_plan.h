#pragma once

#include <vector>

#include "cascade/model/model.h"
#include "cascade/train/plan.h"

namespace cascade {

// What a job for a channel or patch model will do.
struct SoftPlan : Plan {
  ModelSpec blank;  // The model, without features and stages.
  bool colour = false;
  std::vector<bool> held_back;  // For each item.
};

// For a job that has passed CheckTraining. Reads a few of the files. Fails with INVALID_ARGUMENT if
// the samples do not fit the memory budget.
absl::StatusOr<SoftPlan> MakeSoftPlan(const Dataset& dataset, const ItemReader& read,
                                      const TrainOptions& options);

}  // namespace cascade
