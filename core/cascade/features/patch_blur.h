#pragma once

#include "cascade/features/patches.h"

// A feature's blur, one axis at a time. Each result is centred `patch.blur` places after its own
// place in `in`. `size` counts results, and its width is rounded up to whole vectors. `out` is
// aligned, and both strides are multiples of a block's width.
namespace cascade {

void BlurAcross(const PatchTemplate& patch, const float* in, int in_stride, Size size, float* out,
                int out_stride);

// Makes as many rows as a block has. `in` is aligned too.
void BlurDown(const PatchTemplate& patch, const float* in, int width, float* out, int stride);

}  // namespace cascade
