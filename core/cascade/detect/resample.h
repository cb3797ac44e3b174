#pragma once

#include <cstddef>
#include <cstdint>

#include "cascade/base/geometry.h"
#include "cascade/image/image.h"

namespace cascade {

// Pixels of an image to one of its resampled copy.
struct Scale {
  double x = 1;
  double y = 1;
};

// Rounded as in cv::resize.
inline Scale ScaleBetween(Size image, Size level) {
  return {1 / (static_cast<double>(level.width) / image.width),
          1 / (static_cast<double>(level.height) / image.height)};
}

// Writes `region` of the resampled image to rows that lie `stride` bytes apart. The region may
// reach beyond the image, whose border pixels go on for ever.
void ResampleInto(ImageView grey, Scale scale, const Box& region, uint8_t* out, size_t stride);

}  // namespace cascade
