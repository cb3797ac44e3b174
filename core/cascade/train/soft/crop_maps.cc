#include "cascade/train/soft/crop_maps.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "cascade/detect/patch_sums.h"

namespace cascade {

size_t CropMaps::Bytes(const PatchFamily& family, Size crop) {
  return family.templates().size() * BlocksOver(crop).area() * kPatchBlock.area() * sizeof(int16_t);
}

void CropMaps::Compute(const PatchPlanes& planes,
                       const std::function<void(const PatchRows&)>& take) const {
  const int reach = family_.reach();
  ComputePatchMaps(
      family_.templates(), planes,
      {reach + window_.width / 2, reach + window_.height / 2, crop_.width, crop_.height},
      {reach, reach, crop_.width, crop_.height}, [&](const PatchRows& rows) {
        take(rows);
        return rows.windows.y > 0 || !ShouldStop(stop_);
      });
}

std::vector<Cell> CropMaps::Peaks(const PatchPlanes& planes, Size crop) {
  crop_ = crop;
  kept_.clear();
  if (keep_) values_.resize(std::max(values_.size(), Bytes(family_, crop) / sizeof(int16_t)));
  int16_t* next = values_.data();
  PatchSums sums(crop, 0, false);
  Compute(planes, [&](const PatchRows& rows) {
    sums.AddMagnitudes(rows);
    if (!keep_) return;
    kept_.push_back({rows.patch, rows.windows});
    PackRows(rows, next);
    next += rows.windows.area();
  });

  cv::Mat1f total(crop.height, crop.width);
  for (int y = 0; y < total.rows; ++y) {
    for (int x = 0; x < total.cols; ++x) total(y, x) = sums.sum(x, y);
  }
  cv::Mat1f highest;
  cv::dilate(total, highest, {});
  std::vector<cv::Point> places;
  cv::findNonZero((total == highest) & (total > 0), places);
  std::ranges::stable_sort(places, std::greater(), [&](cv::Point at) { return total(at); });
  std::vector<Cell> peaks(places.size());
  std::ranges::transform(places, peaks.begin(), [](cv::Point at) { return Cell{at.x, at.y}; });
  return peaks;
}

std::vector<Sample> CropMaps::Describe(const PatchPlanes& planes,
                                       std::span<const Cell> centres) const {
  cv::Mat1f found = cv::Mat1f::zeros(std::ssize(centres), std::ssize(family_.templates()));
  const auto gather = [&](size_t patch, const Box& windows, const auto* values, int stride,
                          float unit) {
    for (int i = 0; i < found.rows; ++i) {
      const int x = centres[i].x - windows.x;
      const int y = centres[i].y - windows.y;
      if (std::min({x, y, windows.width - 1 - x, windows.height - 1 - y}) < 0) continue;
      found(i, patch) = values[y * stride + x] * unit;
    }
  };
  if (!keep_) {
    Compute(planes, [&](const PatchRows& rows) {
      gather(rows.patch, rows.windows, rows.values, rows.stride, 1);
    });
  }
  // Each bin starts at a whole number of units, so packing moves no value to another.
  for (const int16_t* values = values_.data(); const auto& [patch, windows] : kept_) {
    gather(patch, windows, values, windows.width, kPackedUnit);
    values += windows.area();
  }
  std::vector<Sample> samples(centres.size(), Sample(found.cols));
  for (int i = 0; i < found.rows; ++i) {
    std::transform(found[i], found[i] + found.cols, samples[i].begin(), PatchFamily::Bin);
  }
  return samples;
}

}  // namespace cascade
