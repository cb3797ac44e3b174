#pragma once

#include <vector>

#include "cascade/model/features.h"
#include "tests/core/detect/random_models.h"

namespace cascade::test {

inline constexpr Size kPatchWindow{30, 12};

// A blob or a ramp, with noise: something that parts of an image resemble.
inline PatchFeature RandomPatch(Rng& random) {
  const int half = Between(random, 1, kMaxPatchSide / 2);
  const int side = 2 * half + 1;
  PatchFeature patch{static_cast<PatchFilter>(Between(random, 0, kPatchFilters - 1)),
                     {Between(random, 0, kPatchWindow.width - 1) - half,
                      Between(random, 0, kPatchWindow.height - 1) - half, side, side},
                     Between(random, 0, kMaxPatchBlur),
                     std::vector<int16_t>(side * side)};
  const int slope = Between(random, -20, 20);
  for (int i = 0; i < side * side / 2; ++i) {
    patch.pixels[i] = slope * (i % side - half) + 10 * (i / side - half) + Between(random, 1, 40);
    patch.pixels.end()[-1 - i] = -patch.pixels[i];
  }
  return patch;
}

}  // namespace cascade::test
