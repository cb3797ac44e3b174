#include "cascade/detect/detect.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/detect/detect_steps.h"
#include "cascade/detect/group.h"
#include "cascade/detect/peaks.h"
#include "cascade/detect/suppress.h"

namespace cascade {
namespace {

// Every window of an unmerged result goes into the reply, so fewer are allowed.
constexpr size_t kMaxUnmergedWindows = 250'000;
constexpr int kOpenCvNeighbors = 3;

std::vector<Detection> Windows(const Model& model, std::span<const Level> levels,
                               std::span<const Hit> hits) {
  std::vector<Detection> windows;
  windows.reserve(hits.size());
  for (const Hit& hit : hits) {
    // Squared where scores are added up, so that a few clear windows outweigh many narrow passes.
    const float score = IsSoft(model.family()) ? hit.margin : hit.margin * hit.margin;
    windows.push_back({ObjectInImage(levels[hit.level], model, hit.x, hit.y), score, 1});
  }
  return windows;
}

}  // namespace

absl::StatusOr<Box> RegionToScan(Size image, const DetectOptions& options) {
  if (options.min_neighbors.value_or(0) < 0) {
    return absl::InvalidArgumentError("the minimum number of neighbours cannot be negative");
  }
  if (options.max_detections < 0) {
    return absl::InvalidArgumentError("the maximum number of detections cannot be negative");
  }
  if (std::isnan(options.min_score.value_or(0))) {
    return absl::InvalidArgumentError("the minimum score is not a number");
  }
  const Box whole{0, 0, image.width, image.height};
  if (!options.region) return whole;
  const Box& asked = *options.region;
  if (Intersection(asked, whole).empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the region of ", asked.width, "x", asked.height, " at ", asked.x, ",",
                     asked.y, " holds no pixel of the ", image.width, "x", image.height, " image"));
  }
  return Intersection(asked, whole);
}

std::vector<Detection> MergeHits(const Model& model, std::span<const Level> levels,
                                 std::span<const Hit> hits, const DetectOptions& options) {
  if (options.min_neighbors == 0) return Windows(model, levels, hits);
  const std::optional<SoftScan>& scan = model.spec().scan;
  if (!scan) {
    return GroupWindows(Windows(model, levels, hits),
                        options.min_neighbors.value_or(kOpenCvNeighbors), options.stop);
  }
  std::vector<Detection> boxes =
      scan->hamming_taps > 0 ? FindPeaks(model, levels, hits) : Windows(model, levels, hits);
  if (scan->hamming_taps == 0 || levels.size() > 1) {
    boxes = SuppressOverlaps(std::move(boxes), options.stop);
  }
  std::erase_if(boxes,
                [&](const Detection& box) { return box.neighbors <= options.min_neighbors; });
  return boxes;
}

absl::StatusOr<std::vector<Detection>> Detect(const Scanner& scanner, ImageView image,
                                              const DetectOptions& options) {
  const Model& model = scanner.model();
  CASCADE_ASSIGN_OR_RETURN(const Box region, RegionToScan(image.size(), options));
  CASCADE_ASSIGN_OR_RETURN(const auto levels, PlanPyramid(region.size(), model, options.pyramid));
  ScanOptions scan{.stop = options.stop};
  if (options.min_neighbors == 0) scan.max_hits = kMaxUnmergedWindows;
  CASCADE_ASSIGN_OR_RETURN(const auto hits, scanner.Scan(image.Crop(region), levels, scan));
  std::vector<Detection> found = MergeHits(model, levels, hits, options);
  if (ShouldStop(options.stop)) return absl::CancelledError("the scan was stopped");

  for (Detection& detection : found) {
    detection.box.x += region.x;
    detection.box.y += region.y;
    detection.box = Intersection(detection.box, region);
  }
  const std::optional<float> min_score = MinScore(model.spec(), options);
  std::erase_if(found, [&](const Detection& d) { return d.box.empty() || d.score < min_score; });
  std::ranges::sort(found, RanksBefore);
  if (options.max_detections > 0 && std::ssize(found) > options.max_detections) {
    found.resize(options.max_detections);
  }
  return found;
}

}  // namespace cascade
