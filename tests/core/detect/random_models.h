#pragma once

#include <functional>
#include <random>

#include "cascade/image/image.h"
#include "cascade/model/model.h"

namespace cascade::test {

using Rng = std::mt19937;

// From `low` to `high`, both included.
inline int Between(Rng& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

// Noise, smooth ramps, flat areas and blocks of pure black and white, which push sums to their
// ends.
Image RandomImage(Rng& random, Size size);

struct ModelShape {
  FeatureFamily family = FeatureFamily::kHaar;
  Size window{24, 24};
  int stages = 6;
  int max_tree_nodes = 1;
  bool branches = false;
};

// A valid model whose stages each pass a good part of the windows. Its Haar features are both of
// the kinds that trainers make and arbitrary ones; its leaves often sum to exactly a threshold.
Model RandomModel(Rng& random, const ModelShape& shape);

// Calls `test` once with each instruction set in use.
void OnEveryInstructionSet(const std::function<void()>& test);

}  // namespace cascade::test
