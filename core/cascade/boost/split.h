#pragma once

#include <bitset>
#include <span>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/histogram.h"

namespace cascade {

// What a split minimises.
enum class Criterion {
  kSquaredError,  // With responses of +1 and -1 this is also the Gini impurity.
  kMisclassification,
};

// How well one constant fits the samples. Up to terms that no split changes, it is minus the error.
double Fit(Moments samples, Criterion criterion);

struct Split {
  std::bitset<kBins> left_bins;  // Of an ordered feature: all below some bin.
  double gain = 0;               // Fit(left) + Fit(right) - Fit(both); 0 if no split helps.
};

// The best split of a histogram. An empty category counts as one whose mean response is 0.
Split BestSplit(const Histogram& histogram, BinKind kind, Criterion criterion);

// The best split that sends a prefix of `order`, a list of bins, to the left.
Split BestPrefixSplit(const Histogram& histogram, std::span<const int> order, Criterion criterion);

// Fit(left) + Fit(right) of a good split, vectorised, for ranking features; `total` is the sum of
// the histogram. For ordered bins the split is the best; for categories it is within a few per
// cent. Every instruction set gives the same bits.
float QuickFit(const Histogram& histogram, Moments total, BinKind kind, Criterion criterion);

}  // namespace cascade
