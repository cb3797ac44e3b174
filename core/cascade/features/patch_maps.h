#pragma once

#include <functional>
#include <span>

#include "cascade/features/patches.h"

namespace cascade {

// A part of one feature's map. Its rows are aligned, and it starts and ends at a whole block.
struct PatchRows {
  size_t patch = 0;
  Box windows;  // Counted from the first window.
  const float* values = nullptr;
  int stride = 0;
};

// The values of many features for the same windows, given by their top left corners in the planes.
// As published, a patch correlates as 0 where its centre lies outside `image`, and the planes need
// only cover what it reads elsewhere. Each value goes to `take` once, in a fixed order, until that
// returns false. Those that are 0 for this reason may be left out.
//
// Within the image the values are those of PatchResponse but for rounding. They come through the
// Fourier transform, whose cost does not grow with a patch's area, so this is the quicker way when
// no window drops out.
void ComputePatchMaps(std::span<const PatchTemplate> patches, const PatchPlanes& planes,
                      const Box& image, const Box& windows,
                      const std::function<bool(const PatchRows&)>& take);

}  // namespace cascade
