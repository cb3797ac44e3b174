#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/loss.h"
#include "cascade/boost/random.h"
#include "cascade/boost/search.h"
#include "cascade/boost/tree.h"

namespace cascade {

struct BoostOptions {
  Loss loss = Loss::kGentle;
  int max_depth = 1;
  double shrinkage = 1;  // Scales every leaf.
  // The positives' share of the weight at the start. Unset, all samples weigh the same.
  std::optional<double> positive_share = 0.5;
  SearchOptions search;
  uint64_t seed = 0;
};

struct BinTree {
  std::vector<BinNode> nodes;
  std::vector<float> leaves;
};

// Fits an additive model F, one tree at a time, to labels y of +1 and -1.
//
//   loss       a sample's weight   its response        a leaf
//   Discrete   exp(-y F)           y                   +-log((1 - error) / error) / 2
//   Real       exp(-y F)           y                   log(W+ / W-) / 2
//   Logit      p (1 - p)           y / P(y), up to 4   half the mean response
//   Gentle     exp(-y F)           y                   the mean response
//
// Here p = P(+1) = 1 / (1 + exp(-2 F)). Both terms of a ratio of weights get 1e-4 of the total
// added, which keeps the leaves finite.
class Booster {
 public:
  // The pool, which must outlive this, has the positives first and then the negatives.
  Booster(FeaturePool& pool, size_t positives, size_t negatives, BoostOptions options);

  // Nothing, and no change, if no feature divides the samples.
  std::optional<BinTree> AddTree();

  // F of each sample: its leaves summed in order, in double.
  std::span<const double> scores() const { return scores_; }

 private:
  WeightedSamples Weigh() const;

  FeaturePool& pool_;
  size_t positives_;
  BoostOptions options_;
  Random random_;
  std::vector<double> scores_;
};

}  // namespace cascade
