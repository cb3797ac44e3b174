#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/image/image.h"
#include "cascade/model/model.h"

namespace cascade {

// Limits on the work of one scan. The last is the sum over all levels.
inline constexpr double kMinScaleFactor = 1.001;
inline constexpr double kMaxScaleFactor = 100;
inline constexpr int64_t kMaxPyramidPixels = 4'000'000'000;

// Which object sizes a scan looks for.
struct PyramidOptions {
  std::optional<double> scale_factor;  // From one size to the next. Unset, the model's own, or 1.1.
  Size min_size;                       // In pixels of the image; 0 leaves that side to the model.
  Size max_size;
};

// One scale of an image, and the grid of windows on it. The window in (column, row) has its top
// left corner at (left + column * step, top + row * step) of the level.
struct Level {
  float scale = 1;  // Pixels of the image to a pixel of the level.
  Size size;        // The image is resampled to this.
  int step = 1;     // 1 or 2.
  int columns = 0;
  int rows = 0;
  int left = 0;  // Below 0 where a soft cascade looks beyond the image's edge.
  int top = 0;

  int64_t windows() const { return int64_t{columns} * rows; }
};

// The levels of OpenCV's detectMultiScale, finest first; none if no allowed size fits the image.
// Fails with INVALID_ARGUMENT for bad options, or ones that ask for too much work.
CASCADE_EXPORT absl::StatusOr<std::vector<Level>> PlanPyramid(Size image, Size window,
                                                              const PyramidOptions& options);

// The levels that a model is scanned on: for OpenCV's families, those above.
CASCADE_EXPORT absl::StatusOr<std::vector<Level>> PlanPyramid(Size image, const Model& model,
                                                              const PyramidOptions& options);

// Where the object of the window at (x, y) of `level` lies in the image. It may overhang.
CASCADE_EXPORT Box ObjectInImage(const Level& level, const Model& model, int x, int y);

// Where the window at (x, y) of `level` lies in the image. It may overhang by rounding.
CASCADE_EXPORT Box WindowInImage(const Level& level, Size window, int x, int y);

// The pixels that a scan sees in `region` of the grey image resampled to `level_size`: those of
// cv::resize with INTER_LINEAR_EXACT. The cost depends on the region alone.
CASCADE_EXPORT Image Resample(ImageView grey, Size level_size, const Box& region);

}  // namespace cascade
