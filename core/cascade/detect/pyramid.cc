#include "cascade/detect/pyramid.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_cat.h>

// Each rounding here is OpenCV's, down to which products are floats: the boxes depend on it.
namespace cascade {
namespace {

template <class Real>
int Round(Real value) {
  return static_cast<int>(std::lrint(value));
}

template <class Real>
Size Scaled(Size size, Real scale) {
  return {Round(size.width * scale), Round(size.height * scale)};
}

bool Exceeds(Size size, Size limit) {
  return (limit.width > 0 && size.width > limit.width) ||
         (limit.height > 0 && size.height > limit.height);
}

absl::Status Check(const PyramidOptions& options) {
  if (!(options.scale_factor >= kMinScaleFactor && options.scale_factor <= kMaxScaleFactor)) {
    return absl::InvalidArgumentError(absl::StrCat("the scale factor is ", options.scale_factor,
                                                   ", but must be from ", kMinScaleFactor, " to ",
                                                   kMaxScaleFactor, "; 1.1 is usual"));
  }
  const Size min = options.min_size;
  const Size max = options.max_size;
  if (std::min({min.width, min.height, max.width, max.height}) < 0) {
    return absl::InvalidArgumentError("the minimum and maximum size cannot be negative");
  }
  if (Exceeds(min, max)) {
    return absl::InvalidArgumentError(absl::StrCat("the minimum size ", min.width, "x", min.height,
                                                   " is above the maximum size ", max.width, "x",
                                                   max.height));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Level>> PlanPyramid(Size image, Size window,
                                               const PyramidOptions& options) {
  if (absl::Status status = Check(options); !status.ok()) return status;
  std::vector<Level> levels;
  if (image.empty()) return levels;

  int stripes = 0;
  int64_t pixels = 0;
  for (double factor = 1; !Exceeds(Scaled(window, factor), image); factor *= options.scale_factor) {
    const auto scale = static_cast<float>(factor);
    const Size object = Scaled(window, scale);
    if (Exceeds(object, options.max_size)) break;
    if (object.width < options.min_size.width || object.height < options.min_size.height) continue;

    Level level{.scale = scale,
                .size = {Round(image.width / scale), Round(image.height / scale)},
                .step = scale >= 2 ? 1 : 2};
    const Size places{level.size.width - window.width + 1, level.size.height - window.height + 1};
    if (places.empty()) continue;
    // OpenCV cuts every level into as many stripes of whole steps as the first level's width
    // suggests, which can leave out the last row.
    if (stripes == 0) stripes = CeilDiv(places.width, 32);
    const int stripe_rows = std::max(CeilDiv(places.height / level.step, stripes), 1);
    level.columns = CeilDiv(places.width, level.step);
    level.rows = std::min(CeilDiv(places.height, level.step), stripes * stripe_rows);
    levels.push_back(level);
    pixels += level.size.area();
  }
  if (pixels > kMaxPyramidPixels) {
    return absl::InvalidArgumentError(absl::StrCat("this scan would cover ", pixels,
                                                   " pixels over its ", levels.size(),
                                                   " scales; the limit is ", kMaxPyramidPixels,
                                                   ". Raise the scale factor or the minimum size"));
  }
  return levels;
}

Box WindowInImage(const Level& level, Size window, int x, int y) {
  const Size size = Scaled(window, level.scale);
  return {Round(x * level.scale), Round(y * level.scale), size.width, size.height};
}

}  // namespace cascade
