#pragma once

#include "cascade/train/train.h"

namespace cascade {

// Train, for channel and patch models and a job that has passed CheckTraining.
absl::StatusOr<TrainResult> TrainSoftCascade(const Dataset& dataset, const ItemReader& read,
                                             const TrainOptions& options, const TrainHooks& hooks,
                                             std::string_view checkpoint);

}  // namespace cascade
