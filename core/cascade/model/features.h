#pragma once

#include <variant>
#include <vector>

#include "cascade/base/geometry.h"

// The feature families. Boxes are in pixels of the model's window.
namespace cascade {

struct WeightedBox {
  Box box;
  float weight = 0;

  bool operator==(const WeightedBox&) const = default;
};

// The weighted sum of the pixels in one to three boxes, divided by the window's norm: over the
// window less a border of one pixel, sqrt(area * sum of squares - sum * sum).
// A tilted box is turned by 45 degrees about its top corner (x, y): its width runs down to the
// right and its height down to the left.
struct HaarFeature {
  std::vector<WeightedBox> boxes;
  bool tilted = false;

  bool operator==(const HaarFeature&) const = default;
};

// A code from 0 to 255 over a grid of 3x3 cells, of which `cell` is the top left. Each outer cell
// gives a bit, set if its sum is at least the centre's: clockwise from the top left, high bit
// first.
struct LbpFeature {
  Box cell;

  bool operator==(const LbpFeature&) const = default;
};

inline constexpr int kHogDirections = 9;

// One direction's share of the gradient in a block of 2x2 cells, of which `cell` is the top left.
// `component` is 9 * (the cell, counted by rows) + (one of nine directions).
struct HogFeature {
  Box cell;
  int component = 0;

  bool operator==(const HogFeature&) const = default;
};

using Features =
    std::variant<std::vector<HaarFeature>, std::vector<LbpFeature>, std::vector<HogFeature>>;

// In the order of the alternatives of Features.
enum class FeatureFamily { kHaar, kLbp, kHog };

}  // namespace cascade
