#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cascade/base/aligned_buffer.h"
#include "cascade/base/geometry.h"
#include "cascade/model/features.h"

// Patch features are computed for blocks of neighbouring places, and only for the blocks that are
// still wanted. Instruction sets agree to the bit if they have a fused multiply-add.
namespace cascade {

inline constexpr Size kPatchBlock{16, 8};

// How many blocks cover so many places.
inline Size BlocksOver(Size places) {
  return {CeilDiv(places.width, kPatchBlock.width), CeilDiv(places.height, kPatchBlock.height)};
}

// A feature depends on the filtered pixels up to this far from its centre.
inline int Reach(const PatchFeature& feature) { return feature.box.width / 2 + feature.blur; }

// The filtered images of a region, from 0 to 2040, with their integral images.
class PatchPlanes {
 public:
  // A filtered pixel depends on the grey ones up to this far away.
  static constexpr int kApron = 2;
  enum Plane { kPairs, kSums, kSquares, kPlanes };

  explicit PatchPlanes(Size most);

  // `grey` is the region's top left. The apron must be filled, and 128 bytes after a row readable.
  void Compute(const uint8_t* grey, ptrdiff_t stride, Size size,
               std::bitset<kPatchFilters> filters = ~0ULL);

  // An entry of kPairs has its pixel in the low half and the next one in the high half.
  const uint32_t* at(PatchFilter filter, Plane plane, int x, int y) const {
    return planes_.data() + Start(filter, plane) + y * static_cast<size_t>(stride_) + x;
  }
  int pixel(PatchFilter filter, int x, int y) const { return *at(filter, kPairs, x, y) & 0xFFFF; }
  int stride() const { return stride_; }
  Size size() const { return size_; }  // Of the last region.

 private:
  size_t Start(PatchFilter filter, Plane plane) const {
    return (static_cast<size_t>(filter) * kPlanes + plane) * rows_ * stride_;
  }

  int stride_;
  int rows_;
  Size size_;
  AlignedBuffer<uint32_t> planes_;
  AlignedBuffer<uint16_t> scratch_;
};

// A feature, laid out for the kernel.
struct PatchTemplate {
  explicit PatchTemplate(const PatchFeature& feature);

  int pixel(int x, int y) const {
    return static_cast<int16_t>(pairs[x / 2 * box.width + y] >> x % 2 * 16);
  }

  PatchFilter filter;
  Box box;
  int blur;
  std::vector<uint32_t> pairs;  // Two neighbours of a row each, by columns.
  float inverse_norm = 0;
  std::array<float, kMaxPatchBlur + 1> taps{};  // From the middle outwards.
};

// A feature's value for the window whose top left is (x, y). The planes must cover its reach.
float PatchValue(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y);

// A feature's values for a grid of windows. Holds the scratch of one thread.
class PatchResponse {
 public:
  explicit PatchResponse(Size most_windows);

  // The first window has its top left at (x, y) of the planes, which must cover the feature's reach
  // in each. `wanted` lists some of BlocksOver(windows).
  void Compute(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y, Size windows,
               std::span<const Cell> wanted);

  // Valid in the blocks that were wanted, until the next call.
  const float* row(int y) const { return values_.data() + y * stride_; }
  int stride() const { return stride_; }

 private:
  // What is to be done for a block.
  enum Need : uint8_t { kCorrelation = 1, kBlurAcross = 2, kBlurDown = 4 };

  int stride_;
  AlignedBuffer<float> values_;
  AlignedBuffer<float> blurred_across_;
  std::vector<uint8_t> needs_;
  std::vector<uint8_t> row_needs_;
};

}  // namespace cascade
