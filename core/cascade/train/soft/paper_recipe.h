#pragma once

#include <vector>

#include "cascade/train/progress_meter.h"
#include "cascade/train/soft/patch_family.h"

namespace cascade {

struct PaperSamples {
  std::vector<Sample> positives;
  std::vector<Sample> negatives;
  int64_t windows = 0;
};

// The samples of the published method. Each example that gave no patches is rescaled and cropped;
// its centre is a positive, and the strongest background peaks of the mean absolute feature are
// negatives. Examples that are crops have no background, so the middles of photos stand in.
absl::StatusOr<PaperSamples> MakePaperSamples(const SoftPlan& plan, const PatchFamily& family,
                                              Pictures& pictures, ProgressMeter& meter,
                                              std::vector<std::string>& warnings);

}  // namespace cascade
