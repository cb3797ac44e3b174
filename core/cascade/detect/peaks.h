#pragma once

#include <span>
#include <vector>

#include "cascade/detect/detect.h"

namespace cascade {

// The patch detector's published way from hits to boxes. On each level the map that is 1 at the
// hits is smoothed with the model's Hamming window, and each peak is a box whose score is its
// height, from 0 to 1. A peak is the highest point within its own box. The hits are in the order
// that a scan gives them.
std::vector<Detection> FindPeaks(const Model& model, std::span<const Level> levels,
                                 std::span<const Hit> hits);

}  // namespace cascade
