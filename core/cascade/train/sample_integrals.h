#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cascade/base/geometry.h"
#include "cascade/image/image.h"

namespace cascade {

// Rows that hold a value for each sample are padded to a multiple of this, with the last sample's.
inline constexpr size_t kSampleBlock = 64;

constexpr size_t PaddedSamples(size_t count) {
  return (count + kSampleBlock - 1) / kSampleBlock * kSampleBlock;
}

// The integral images of many windows, transposed: the values at one point lie side by side, so a
// feature is evaluated with samples as vector lanes and no gathers. Sums wrap round in `Sum`.
template <class Sum>
class SampleIntegrals {
 public:
  // Lays them out in `memory`, which must have Bytes() and outlive this.
  SampleIntegrals(std::span<const ImageView> samples, bool with_tilted, std::byte* memory);

  static size_t Bytes(Size window, size_t samples, bool with_tilted) {
    return Points(window) * (with_tilted ? 2 : 1) * Stride(samples) * sizeof(Sum);
  }

  // The row of the point (x, y), as cv::integral defines both kinds.
  const Sum* At(int x, int y, bool tilted = false) const { return sums_ + Offset(x, y, tilted); }

 private:
  static size_t Points(Size window) { return (window.width + 1) * (window.height + 1); }
  // An odd number of blocks keeps the rows from all falling into the same cache sets.
  static size_t Stride(size_t samples) { return PaddedSamples(samples) | kSampleBlock; }
  size_t Offset(int x, int y, bool tilted) const {
    return ((tilted ? Points(window_) : 0) + y * (window_.width + 1) + x) * stride_;
  }
  void FillBlock(std::span<const ImageView> samples, size_t first, bool with_tilted);

  Size window_;
  size_t stride_;
  Sum* sums_;
};

// For each sample, padded, the factor by which the scanner multiplies its Haar features.
std::vector<float> InverseNorms(std::span<const ImageView> samples);

}  // namespace cascade
