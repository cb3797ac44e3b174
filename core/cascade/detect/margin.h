#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "cascade/model/model.h"

namespace cascade {

// A window's margin is the sum, over the stages that it passes, of (its sum - the pass mark) times
// the stage's weight. That measures each stage against its own spread, so that margins mean much
// the same whichever boosting made the leaves and however many stages there are.
inline double MarginWeight(const Stage& stage, size_t stages) {
  double variance = 0;
  for (const Tree& tree : stage.trees) {
    const auto [low, high] = std::ranges::minmax(tree.leaves);
    const double half = (static_cast<double>(high) - low) / 2;
    variance += half * half;
  }
  return 1 / (std::max(std::sqrt(variance), 1e-6) * stages);
}

}  // namespace cascade
