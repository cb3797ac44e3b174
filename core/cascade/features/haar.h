#pragma once

#include <array>

#include "cascade/base/geometry.h"

namespace cascade {

// An entry of an integral image, counted from the window's top left.
struct Corner {
  int x = 0;
  int y = 0;
};

// The sum over a box is [0] - [1] - [2] + [3], in the upright or in the tilted integral image.
inline std::array<Corner, 4> CornersOf(const Box& box, bool tilted = false) {
  const auto [x, y, w, h] = box;
  if (tilted) return {{{x, y}, {x - h, y + h}, {x + w, y + w}, {x + w - h, y + w + h}}};
  return {{{x, y}, {x + w, y}, {x, y + h}, {x + w, y + h}}};
}

// The part of the window that its norm is taken over.
inline Box NormBox(Size window) { return {1, 1, window.width - 2, window.height - 2}; }

// A window is looked at only if area / norm, the inverse of its standard deviation, is below this.
inline constexpr double kMaxFlatness = 0.1;

}  // namespace cascade
