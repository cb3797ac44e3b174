#include "cascade/detect/detect.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>
#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/detect/group.h"
#include "cascade/image/mat.h"

namespace cascade {
namespace {

// Every window of an unmerged result goes into the reply, so fewer are allowed.
constexpr size_t kMaxUnmergedWindows = 250'000;

absl::Status Check(const DetectOptions& options) {
  if (options.min_neighbors < 0) {
    return absl::InvalidArgumentError("the minimum number of neighbours cannot be negative");
  }
  if (options.max_detections < 0) {
    return absl::InvalidArgumentError("the maximum number of detections cannot be negative");
  }
  if (std::isnan(options.min_score.value_or(0))) {
    return absl::InvalidArgumentError("the minimum score is not a number");
  }
  return absl::OkStatus();
}

absl::StatusOr<Box> RegionOf(Size image, const std::optional<Box>& asked) {
  const Box whole{0, 0, image.width, image.height};
  if (!asked) return whole;
  const Box region = Intersection(*asked, whole);
  if (region.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the region of ", asked->width, "x", asked->height, " at ", asked->x, ",", asked->y,
        " holds no pixel of the ", image.width, "x", image.height, " image"));
  }
  return region;
}

Image ToGrey(ImageView colour) {
  Image grey(colour.size());
  // Row by row, which keeps OpenCV from starting threads outside the caller's pool.
  for (int y = 0; y < colour.height; ++y) {
    const Box row{0, y, colour.width, 1};
    cv::cvtColor(AsMat(colour.Crop(row)), AsMat(grey.view().Crop(row)),
                 colour.format == PixelFormat::kRgb ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY);
  }
  return grey;
}

absl::StatusOr<std::vector<Detection>> FindWindows(const Scanner& scanner, ImageView image,
                                                   const DetectOptions& options) {
  const Size window = scanner.model().window();
  CASCADE_ASSIGN_OR_RETURN(const auto levels, PlanPyramid(image.size(), window, options.pyramid));
  Image converted;
  if (image.format != PixelFormat::kGrey && !levels.empty()) {
    converted = ToGrey(image);
    image = converted;
  }
  ScanOptions scan{.stop = options.stop};
  if (options.min_neighbors == 0) scan.max_hits = kMaxUnmergedWindows;
  CASCADE_ASSIGN_OR_RETURN(const auto hits, scanner.Scan(image, levels, scan));

  std::vector<Detection> windows;
  windows.reserve(hits.size());
  for (const Hit& hit : hits) {
    // Squared, so that a few clear windows outweigh many that barely passed.
    const float score = hit.margin * hit.margin;
    windows.push_back({WindowInImage(levels[hit.level], window, hit.x, hit.y), score, 1});
  }
  return windows;
}

}  // namespace

absl::StatusOr<std::vector<Detection>> Detect(const Scanner& scanner, ImageView image,
                                              const DetectOptions& options) {
  CASCADE_RETURN_IF_ERROR(Check(options));
  CASCADE_ASSIGN_OR_RETURN(const Box region, RegionOf(image.size(), options.region));
  CASCADE_ASSIGN_OR_RETURN(auto found, FindWindows(scanner, image.Crop(region), options));
  if (options.min_neighbors > 0) {
    found = GroupWindows(std::move(found), options.min_neighbors, options.stop);
  }
  if (ShouldStop(options.stop)) return absl::CancelledError("the scan was stopped");

  for (Detection& detection : found) {
    detection.box.x += region.x;
    detection.box.y += region.y;
    detection.box = Intersection(detection.box, region);
  }
  const auto min_score = options.min_score ? options.min_score : scanner.model().spec().min_score;
  std::erase_if(found, [&](const Detection& d) { return d.box.empty() || d.score < min_score; });
  std::ranges::sort(found, {}, [](const Detection& d) {
    return std::tuple(-d.score, d.box.y, d.box.x, d.box.width, d.box.height, d.neighbors);
  });
  if (options.max_detections > 0 && std::ssize(found) > options.max_detections) {
    found.resize(options.max_detections);
  }
  return found;
}

}  // namespace cascade
