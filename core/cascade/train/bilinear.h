#pragma once

#include <algorithm>

#include "cascade/image/image.h"

namespace cascade {

// The grey value at (x, y), where pixel (0, 0) covers 0 to 1 on both axes and the border pixels go
// on for ever.
inline double Bilinear(ImageView grey, double x, double y) {
  x = std::clamp(x - 0.5, 0.0, grey.width - 1.0);
  y = std::clamp(y - 0.5, 0.0, grey.height - 1.0);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = std::min(left + 1, grey.width - 1);
  const auto along = [&](const uint8_t* row) {
    return row[left] + (x - left) * (row[right] - row[left]);
  };
  const double upper = along(grey.row(top));
  return upper + (y - top) * (along(grey.row(std::min(top + 1, grey.height - 1))) - upper);
}

inline uint8_t RoundToGrey(double value) {
  return static_cast<uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
}

}  // namespace cascade
