#pragma once

#include <cstddef>

#include "cascade/boost/histogram.h"
#include "cascade/boost/random.h"

// Two ways to search for splits on fewer samples.
namespace cascade {

// The heaviest samples that hold `share` of the weight, with all that weigh as much as one of them.
WeightedSamples TrimLightest(const WeightedSamples& samples, double share);

// About `count` samples whose moments estimate those of all without bias: the heavy ones as they
// are, and light ones drawn in proportion to their weight and made heavier to stand for the rest.
WeightedSamples Thin(const WeightedSamples& samples, size_t count, Random& random);

}  // namespace cascade
