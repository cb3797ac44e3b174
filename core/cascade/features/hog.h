#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "cascade/base/geometry.h"
#include "cascade/model/features.h"

// HOG as OpenCV's trainer defines it, but summed in fixed point: float integral images lose digits
// on large pictures, so that a window's value would depend on where it lies.
//
// The gradient is the difference of a pixel's two neighbours on each axis, with the border
// repeated. Its whole length goes to one of nine directions of 20 degrees, the first from 10 to 30.
namespace cascade {

// The cotangents of the borders at 10, 30, ... 170 degrees. A gradient that points down or right
// has passed a border if dx <= dy * cotangent; one that has passed n is in direction (n + 8) % 9.
inline constexpr std::array<float, kHogDirections> kHogBorders = {
    5.67128182F,   1.73205081F,   0.839099631F, 0.363970234F, 0.F,
    -0.363970234F, -0.839099631F, -1.73205081F, -5.67128182F};

// Lengths are multiplied by this and rounded: as much as lets a whole window's sum fit 31 bits.
inline float HogScale(Size window) {
  constexpr int64_t kLongestGradient = 361;
  const int64_t most = INT32_MAX / (kLongestGradient * window.area());
  return static_cast<float>(std::bit_floor(std::min<uint64_t>(most, 4096)));
}

// A feature is (its direction's sum over its cell) / (all directions' sum over the block + this).
inline constexpr float kHogEpsilon = 0.001F;

inline int HogDirection(const HogFeature& feature) { return feature.component % kHogDirections; }

inline Box HogCell(const HogFeature& feature) {
  const int cell = feature.component / kHogDirections;
  const auto [x, y, w, h] = feature.cell;
  return {x + cell % 2 * w, y + cell / 2 * h, w, h};
}

inline Box HogBlock(const HogFeature& feature) {
  const auto [x, y, w, h] = feature.cell;
  return {x, y, 2 * w, 2 * h};
}

}  // namespace cascade
