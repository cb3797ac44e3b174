#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/detect/detect.h"

namespace cascade {

// For each pixel, the best margin of any window whose object is centred on it. A window covers the
// pixels up to its neighbours' centres, and a rejected one scores lower the earlier it fell.
struct MarginMap {
  Size size;
  std::vector<float> values;  // By rows.
  float lowest = 0;           // Also the value where no window is centred.
  float threshold = 0;        // Windows from this margin up become boxes.
};

// Scans the windows that Detect would. The map takes four bytes a pixel. Fails as Detect does.
CASCADE_EXPORT absl::StatusOr<MarginMap> ComputeMarginMap(const Scanner& scanner, ImageView image,
                                                          const DetectOptions& options = {});

}  // namespace cascade
