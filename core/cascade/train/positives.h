#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/stop_check.h"
#include "cascade/dataset/dataset.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/plan.h"
#include "cascade/train/window_set.h"

namespace cascade {

// Makes the plan's stock of positives: every example as it is, then all again in other variants.
// Without augmentation they keep the data's order. Examples of no use are left out with a warning.
// Calls `on_progress` on this thread with the number of sources read. Fails with CANCELLED if
// stopped, or with the reader's error.
absl::StatusOr<WindowSet> MakePositives(const Dataset& dataset, const ItemReader& read,
                                        const Plan& plan, Backgrounds& backgrounds,
                                        std::vector<std::string>& warnings,
                                        const StopCheck& stop = {},
                                        const std::function<void(size_t)>& on_progress = {});

}  // namespace cascade
