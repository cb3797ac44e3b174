#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/train/options.h"

namespace cascade {

// An item that holds examples.
struct ExampleSource {
  size_t item = 0;
  size_t count = 0;
};

// What a job will do, worked out from its options and a look at the data.
struct Plan {
  TrainOptions settings;  // With every value set.
  std::vector<ExampleSource> sources;
  size_t examples = 0;
  std::optional<Size> vec_size;  // Unset, the shape of a .vec's samples is told from the file.
  // How many positives to make: those of a stage, and more to replace the ones that stages reject.
  size_t positive_stock = 0;
  // The shares of the memory budget.
  size_t stage_bytes = 0;
  size_t photo_cache_bytes = 0;
  std::vector<std::string> warnings;
};

// For a job that has passed CheckTraining. Reads the .vec files and some of the crops. Fails with
// INVALID_ARGUMENT if they do not suit the options, or the samples do not fit the memory budget.
absl::StatusOr<Plan> MakePlan(const Dataset& dataset, const ItemReader& read,
                              const TrainOptions& options);

}  // namespace cascade
