#pragma once

#include <optional>
#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/detect/detect.h"

// The steps of Detect that the margin map and training take too.
namespace cascade {

// Checks the options that do not concern the pyramid, and gives the part of the image to scan.
absl::StatusOr<Box> RegionToScan(Size image, const DetectOptions& options);

inline std::optional<float> MinScore(const ModelSpec& spec, const DetectOptions& options) {
  return options.min_score ? options.min_score : spec.min_score;
}

// Merges hits, in the order that a scan gives them, as the model and options.min_neighbors say. The
// boxes are in no order and not yet clipped.
std::vector<Detection> MergeHits(const Model& model, std::span<const Level> levels,
                                 std::span<const Hit> hits, const DetectOptions& options);

}  // namespace cascade
