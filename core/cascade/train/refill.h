#pragma once

#include <cstddef>
#include <vector>

#include "cascade/detect/scanner.h"
#include "cascade/train/window_set.h"

// The rules by which a stage gets its samples.
namespace cascade {

struct PositiveRefill {
  std::vector<ImageView> kept;
  size_t consumed = 0;  // How many were read to find them.
};

// Reads the stock from its start until `wanted` have passed the scanner, or it ends.
PositiveRefill RefillPositives(const Scanner& scanner, const WindowSet& stock, size_t wanted);

// The negatives of a stage that has `kept` of its `positives`: fewer, in proportion.
size_t NegativeQuota(size_t negatives, size_t positives, size_t kept);

}  // namespace cascade
