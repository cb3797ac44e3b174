#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/histogram.h"
#include "cascade/boost/random.h"
#include "cascade/boost/search.h"

namespace cascade {

struct BinNode {
  FeatureId feature = 0;
  std::bitset<kBins> left_bins;
  // A child above 0 is a later node; any other is the leaf at -child.
  int left = 0;
  int right = 0;
};

// The shape of a tree, and how it divides the samples.
struct Partition {
  std::vector<BinNode> nodes;  // The root first; empty if no split helps.
  std::vector<WeightedSamples> leaves;
};

// Splits greedily, down to `max_depth` nodes on a path, on features of one draw from the pool.
Partition GrowTree(FeaturePool& pool, WeightedSamples samples, int max_depth, Criterion criterion,
                   const SearchOptions& search, Random& random);

}  // namespace cascade
