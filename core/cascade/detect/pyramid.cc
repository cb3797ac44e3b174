#include "cascade/detect/pyramid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"

// For OpenCV's families each rounding here is OpenCV's, down to which products are floats: the
// boxes depend on it.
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

absl::Status Check(double scale_factor, const PyramidOptions& options) {
  if (!(scale_factor >= kMinScaleFactor && scale_factor <= kMaxScaleFactor)) {
    return absl::InvalidArgumentError(absl::StrCat("the scale factor is ", scale_factor,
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

absl::StatusOr<std::vector<Level>> WithinWorkLimit(std::vector<Level> levels) {
  int64_t pixels = 0;
  for (const Level& level : levels) pixels += level.size.area();
  if (pixels <= kMaxPyramidPixels) return levels;
  return absl::InvalidArgumentError(absl::StrCat(
      "this scan would cover ", pixels, " pixels over its ", levels.size(),
      " scales; the limit is ", kMaxPyramidPixels, ". Raise the scale factor or the minimum size"));
}

// The model's own scales hold only while no size is asked for, and its least while no minimum is.
std::pair<double, double> ScaleRange(const SoftScan& scan, const PyramidOptions& options) {
  const double width = scan.object.width;
  const double height = scan.object.height;
  const auto [min, max] = std::pair(options.min_size, options.max_size);
  const double asked = std::max(min.width / width, min.height / height);
  double most = std::min(max.width > 0 ? max.width / width : HUGE_VAL,
                         max.height > 0 ? max.height / height : HUGE_VAL);
  if (asked == 0 && most == HUGE_VAL && scan.max_scale > 0) most = scan.max_scale;
  return {std::max<double>(asked > 0 ? asked : std::min<double>(scan.min_scale, most), kMinScale),
          most};
}

}  // namespace

absl::StatusOr<std::vector<Level>> PlanPyramid(Size image, Size window,
                                               const PyramidOptions& options) {
  const double scale_factor = options.scale_factor.value_or(1.1);
  CASCADE_RETURN_IF_ERROR(Check(scale_factor, options));
  std::vector<Level> levels;
  if (image.empty()) return levels;

  int stripes = 0;
  for (double factor = 1; !Exceeds(Scaled(window, factor), image); factor *= scale_factor) {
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
  }
  return WithinWorkLimit(std::move(levels));
}

absl::StatusOr<std::vector<Level>> PlanPyramid(Size image, const Model& model,
                                               const PyramidOptions& options) {
  if (!model.spec().scan) return PlanPyramid(image, model.window(), options);
  const SoftScan& scan = *model.spec().scan;
  const double scale_factor = options.scale_factor.value_or(scan.scale_factor);
  CASCADE_RETURN_IF_ERROR(Check(scale_factor, options));
  const Box& object = scan.object;
  const auto [least, most] = ScaleRange(scan, options);
  const int step = model.family() == FeatureFamily::kChannels ? kCellSide : 1;
  const Size overhang = Scaled(object.size(), scan.overhang);
  // Cells then lie on the grid of the chroma, which has half the pixels.
  const auto whole_steps = [step](int start) { return start - std::abs(start % step); };

  std::vector<Level> levels;
  for (double scale = least; scale <= most * (1 + 1e-6) && !image.empty(); scale *= scale_factor) {
    Level level{.scale = static_cast<float>(scale),
                .size = Scaled(image, 1 / scale),
                .step = step,
                .left = whole_steps(-object.x - overhang.width),
                .top = whole_steps(-object.y - overhang.height)};
    // An object overhangs on one side at a time.
    if (object.width - overhang.width > level.size.width ||
        object.height - overhang.height > level.size.height) {
      break;
    }
    level.columns = (level.size.width + 2 * overhang.width - object.width) / step + 1;
    level.rows = (level.size.height + 2 * overhang.height - object.height) / step + 1;
    levels.push_back(level);
  }
  return WithinWorkLimit(std::move(levels));
}

Box ObjectInImage(const Level& level, const Model& model, int x, int y) {
  const Box object = model.object();
  return WindowInImage(level, object.size(), x + object.x, y + object.y);
}

Box WindowInImage(const Level& level, Size window, int x, int y) {
  const Size size = Scaled(window, level.scale);
  return {Round(x * level.scale), Round(y * level.scale), size.width, size.height};
}

}  // namespace cascade
