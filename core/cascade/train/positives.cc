#include "cascade/train/positives.h"

#include <algorithm>
#include <cmath>

#include "cascade/base/status_macros.h"
#include "cascade/train/bilinear.h"
#include "cascade/train/variants.h"

namespace cascade {
namespace {

// Resamples as the scanner does, without smoothing. With `jitter`, a little off, as a scan's grid
// of places and sizes will be.
Image Cut(const Example& example, Size window, Random* jitter) {
  const auto within = [&](double limit) { return jitter ? jitter->Within(limit) : 0; };
  static const double kShift = 0.75, kScale = 0.05, kTurn = 0.05;
  const double shift_x = within(kShift);
  const double shift_y = within(kShift);
  const double scale = 1 + within(kScale);
  const double stretch = 1 + within(0.03);
  const double angle = within(kTurn);
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  // A scan sees an object through a window of one shape, so a box keeps its centre and area. A crop
  // has nothing round it, and is stretched.
  const Box& box = example.box;
  const double even = std::sqrt(1.0 * box.area() / window.area());
  const double step_x = (example.is_crop ? 1.0 * box.width / window.width : even) * scale * stretch;
  const double step_y =
      (example.is_crop ? 1.0 * box.height / window.height : even) * scale / stretch;
  const double centre_x = box.x + box.width / 2.0;
  const double centre_y = box.y + box.height / 2.0;
  const ImageView picture = example.picture.luma();
  Image sample(window);
  for (int y = 0; y < window.height; ++y) {
    const double v = (y + 0.5 - window.height / 2.0 + shift_y) * step_y;
    for (int x = 0; x < window.width; ++x) {
      const double u = (x + 0.5 - window.width / 2.0 + shift_x) * step_x;
      sample.row(y)[x] = RoundToGrey(
          Bilinear(picture, centre_x + cosine * u - sine * v, centre_y + sine * u + cosine * v));
    }
  }
  return sample;
}

}  // namespace

absl::StatusOr<WindowSet> MakePositives(const Plan& plan, Pictures& pictures, ProgressMeter& meter,
                                        std::vector<std::string>& warnings) {
  const Size window = *plan.settings.window;
  WindowSet windows(window, plan.positive_stock);
  std::vector<uint8_t> filled(plan.positive_stock);
  const auto make = [&](Variant variant) {
    Image sample = variant.painted
                       ? *std::move(variant.painted)
                       : Cut(variant.example, window, variant.repeated ? &variant.random : nullptr);
    for (int y = 0; variant.mirrored && y < window.height; ++y) {
      std::reverse(sample.row(y), sample.row(y) + window.width);
    }
    windows.Set(variant.slot, sample);
    filled[variant.slot] = 1;
  };
  const Canvas canvas{window, {0, 0, window.width, window.height}};
  CASCADE_RETURN_IF_ERROR(ForEachVariant(plan, pictures, canvas, meter, warnings, make));
  windows.Keep({filled.begin(), filled.end()});
  return windows;
}

}  // namespace cascade
