#pragma once

#include <absl/status/statusor.h>

#include "cascade/train/options.h"
#include "cascade/train/report.h"
#include "cascade/v1/training.pb.h"

namespace cascade::wire {

v1::TrainingOptions ToProto(const TrainOptions& options);
v1::TrainingReport ToProto(const TrainReport& report);
v1::TrainingProgress ToProto(const TrainProgress& progress);

// What the message leaves unset keeps its default. Fails with INVALID_ARGUMENT for an unknown
// choice; ranges are left to ValidateTrainOptions.
absl::StatusOr<TrainOptions> FromProto(const v1::TrainingOptions& message);

// Choices that only a later release knows are left at their defaults.
TrainReport FromProto(const v1::TrainingReport& message);
TrainProgress FromProto(const v1::TrainingProgress& message);

}  // namespace cascade::wire
