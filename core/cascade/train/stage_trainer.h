#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <hwy/aligned_allocator.h>

#include "cascade/base/stop_check.h"
#include "cascade/image/image.h"
#include "cascade/model/model.h"
#include "cascade/train/feature_space.h"
#include "cascade/train/options.h"
#include "cascade/train/report.h"

namespace cascade {

// Boosts the stages of one job, in memory that it allocates once.
class StageTrainer {
 public:
  // For `settings` with every value derived: the memory that it cannot do without, and the most
  // that it has a use for.
  static size_t LeastBytes(const TrainOptions& settings);
  static size_t MostBytes(const TrainOptions& settings);

  StageTrainer(TrainOptions settings, size_t bytes);

  // Appends a stage to `spec` and returns its rates after each tree. `samples` has the positives
  // first. Returns none, and leaves `spec` as it was, if stopped or if the stage rejects nothing.
  std::vector<RoundReport> AddStage(std::span<const ImageView> samples, size_t positives,
                                    ModelSpec& spec, const StopCheck& stop = {},
                                    const std::function<void(int trees)>& on_tree = {});

 private:
  TrainOptions settings_;
  FeatureSpace space_;
  size_t bytes_;
  hwy::AlignedFreeUniquePtr<std::byte[]> memory_;
};

}  // namespace cascade
