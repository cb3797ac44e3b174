#include "cascade/detect/margin_map.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "cascade/base/status_macros.h"
#include "cascade/detect/detect_steps.h"

namespace cascade {
namespace {

// The pixels that `count` neighbouring windows cover on one axis: window i has edges[i] up to
// edges[i + 1]. `first` is the centre of the first on its level.
std::vector<int> Edges(double first, int count, const Level& level, int limit) {
  std::vector<int> edges(count + 1);
  for (int i = 0; i <= count; ++i) {
    const double edge = (first + (i - 0.5) * level.step) * level.scale;
    edges[i] = std::clamp(static_cast<int>(std::floor(edge + 0.5)), 0, limit);
  }
  return edges;
}

// On an enlarged level several windows share a pixel.
int End(const std::vector<int>& edges, int i, int limit) {
  return std::min(std::max(edges[i + 1], edges[i] + 1), limit);
}

}  // namespace

absl::StatusOr<MarginMap> ComputeMarginMap(const Scanner& scanner, ImageView image,
                                           const DetectOptions& options) {
  const ModelSpec& spec = scanner.model().spec();
  CASCADE_ASSIGN_OR_RETURN(const Box region, RegionToScan(image.size(), options));
  CASCADE_ASSIGN_OR_RETURN(const auto levels,
                           PlanPyramid(region.size(), scanner.model(), options.pyramid));
  MarginMap map{.size = image.size(), .values = std::vector(image.size().area(), -HUGE_VALF)};
  if (spec.scan && !spec.stages.empty()) {
    map.threshold = spec.stages.back().threshold;
    // Only where a box's score is its best window's margin is a threshold on one a bound on the
    // other.
    if (spec.scan->hamming_taps == 0) {
      map.threshold = std::max(map.threshold, MinScore(spec, options).value_or(map.threshold));
    }
  }
  map.lowest = map.threshold - 1;

  const Box object = scanner.model().object();
  std::mutex mutex;
  const auto paint = [&](int index, const Box& windows, std::span<const float> margins) {
    const Level& level = levels[index];
    const auto xs = Edges(level.left + windows.x * level.step + object.x + object.width / 2.0,
                          windows.width, level, region.width);
    const auto ys = Edges(level.top + windows.y * level.step + object.y + object.height / 2.0,
                          windows.height, level, region.height);
    const std::scoped_lock lock(mutex);
    map.lowest = std::min(map.lowest, std::ranges::min(margins));
    for (int row = 0; row < windows.height; ++row) {
      for (int y = ys[row]; y < End(ys, row, region.height); ++y) {
        float* out = &map.values[static_cast<size_t>(region.y + y) * image.width + region.x];
        for (int column = 0; column < windows.width; ++column) {
          for (int x = xs[column]; x < End(xs, column, region.width); ++x) {
            out[x] = std::max(out[x], margins[row * windows.width + column]);
          }
        }
      }
    }
  };
  CASCADE_RETURN_IF_ERROR(scanner.ScanMargins(image.Crop(region), levels, options.stop, paint));
  for (float& value : map.values) value = std::max(value, map.lowest);
  return map;
}

}  // namespace cascade
