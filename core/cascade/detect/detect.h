#pragma once

#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/base/stop_check.h"
#include "cascade/detect/pyramid.h"
#include "cascade/detect/scanner.h"
#include "cascade/image/image.h"

namespace cascade {

struct Detection {
  Box box;            // Inside the image.
  float score = 0;    // Higher is surer. Scores of different models do not compare.
  int neighbors = 0;  // How many windows were merged into this box.

  bool operator==(const Detection&) const = default;
};

struct DetectOptions {
  PyramidOptions pyramid;
  // A box needs more than this many windows, as in OpenCV; 0 gives every window, unmerged.
  // Unset, it is 3 for OpenCV's families, and a soft cascade's boxes need one window.
  std::optional<int> min_neighbors;
  // Lower scores are dropped. Unset, it is the model's own threshold, if that has one.
  std::optional<float> min_score;
  // Scans only this part, as if it had been cut out. Boxes are still in pixels of the whole image.
  std::optional<Box> region;
  // Keeps the best so many; 0 keeps all.
  int max_detections = 0;
  StopCheck stop;
};

// Finds objects in an image of any pixel format: by falling score and then by position. For
// Haar and LBP the boxes are those of OpenCV's detectMultiScale. Fails with INVALID_ARGUMENT for a
// bad option, RESOURCE_EXHAUSTED if the model accepts too many windows, and CANCELLED if stopped.
// Thread-safe.
CASCADE_EXPORT absl::StatusOr<std::vector<Detection>> Detect(const Scanner& scanner,
                                                             ImageView image,
                                                             const DetectOptions& options = {});

}  // namespace cascade
