#pragma once

#include <cstddef>
#include <cstdint>

#include "cascade/base/geometry.h"
#include "cascade/image/image.h"

namespace cascade {

// As Resample in pyramid.h, but into the caller's rows, which lie `stride` bytes apart.
void ResampleInto(ImageView grey, Size level_size, const Box& region, uint8_t* out, size_t stride);

}  // namespace cascade
