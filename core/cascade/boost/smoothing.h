#pragma once

#include <array>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/histogram.h"

namespace cascade {

// The codes of a categorical feature, by rising estimate of their mean response on new samples.
// With 256 codes most are rare, and the subset that fits the samples best has learnt their noise.
// So the estimate draws on the same code of the feature's neighbours, which is much like seeing
// each sample slightly moved, and for rare codes on the codes that differ in one bit.
// `histogram` is that of the feature over `samples`.
std::array<int, kBins> SmoothedOrder(const FeaturePool& pool, FeatureId feature,
                                     const Histogram& histogram, const WeightedSamples& samples);

}  // namespace cascade
