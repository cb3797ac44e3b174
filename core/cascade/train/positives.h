#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/train/pictures.h"
#include "cascade/train/plan.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/window_set.h"

namespace cascade {

// Makes the plan's stock of positives: every example as it is, then all again in other variants.
// Lists the boxes that were left out. Fails as Pictures::ForEach does.
absl::StatusOr<WindowSet> MakePositives(const Plan& plan, Pictures& pictures, ProgressMeter& meter,
                                        std::vector<std::string>& warnings);

}  // namespace cascade
