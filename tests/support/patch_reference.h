#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "cascade/image/mat.h"
#include "cascade/model/features.h"

namespace cascade::test {

// Patch features as anyone would compute them with OpenCV: in floats, with matchTemplate and
// sepFilter2D for each patch. The tests' reference, and the benchmark's baseline.
class PlainPatchMaps {
 public:
  explicit PlainPatchMaps(ImageView grey) {
    const cv::Matx33f sobel(-0.5, 0, 0.5, -1, 0, 1, -0.5, 0, 0.5);
    const std::array<cv::Matx33f, kPatchFilters> kernels = {
        cv::Matx33f(0, 0, 0, 0, 1, 0, 0, 0, 0), sobel, sobel.t(),
        cv::Matx33f(-1, -1, -1, -1, 8, -1, -1, -1, -1)};
    const cv::Matx13f smooth(0.25, 0.5, 0.25);
    for (int filter = 0; filter < kPatchFilters; ++filter) {
      cv::Mat1f response;
      cv::filter2D(AsMat(grey), response, CV_32F, kernels[filter], {-1, -1}, 0,
                   cv::BORDER_REPLICATE);
      cv::sepFilter2D(cv::abs(response), filtered_[filter], CV_32F, smooth, smooth);
    }
  }

  // The feature's value with the patch's top left at each pixel where it fits the image, or a part
  // of it. Nothing correlates beyond those places, and the map goes on for `fringe` more each way.
  cv::Mat1f Map(const PatchFeature& feature, cv::Rect part = {}, int fringe = 0) const {
    const cv::Mat1f patch = cv::Mat(feature.pixels).reshape(1, feature.box.height);
    const cv::Mat1f& filtered = filtered_[static_cast<int>(feature.filter)];
    cv::Mat1f map;
    cv::matchTemplate(part.empty() ? filtered : filtered(part), patch, map, cv::TM_CCOEFF_NORMED);
    cv::pow(map, 3, map);
    cv::Mat1f taps(1, 2 * feature.blur + 1, 1.F);
    for (int k = 1; k <= feature.blur; ++k) {
      taps(feature.blur - k) = taps(feature.blur + k) =
          std::exp(-1.F * k * k / (feature.blur * feature.blur));
    }
    taps /= cv::sum(taps)[0];
    if (fringe > 0)
      cv::copyMakeBorder(map, map, fringe, fringe, fringe, fringe, cv::BORDER_CONSTANT);
    cv::sepFilter2D(map, map, CV_32F, taps, taps, {-1, -1}, 0, cv::BORDER_CONSTANT);
    return map;
  }

 private:
  std::array<cv::Mat1f, kPatchFilters> filtered_;
};

}  // namespace cascade::test
