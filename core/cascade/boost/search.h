#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "cascade/base/stop_check.h"
#include "cascade/boost/feature_pool.h"
#include "cascade/boost/histogram.h"
#include "cascade/boost/random.h"
#include "cascade/boost/split.h"

namespace cascade {

// How hard to look for a node's feature. The defaults try every candidate on every sample.
struct SearchOptions {
  // Features are ranked on the heaviest samples that hold this share of the weight.
  double weight_trim_rate = 1;
  // Above 0, the candidates are first ranked on a draw of so many samples, and only the best
  // `finalists` on the rest.
  size_t screening_samples = 0;
  size_t finalists = 64;
  // From so many of the best the search moves on to better neighbours for as long as there are any.
  size_t climbers = 0;
  // Whether a subset of categories follows SmoothedOrder instead of fitting the samples best.
  bool smooth_categories = false;
  // Cuts the search short, which leaves its result of no use.
  StopCheck stop;
};

struct FeatureSplit {
  FeatureId feature = 0;
  Split split;
};

// A feature that divides `samples` well, and its best split over all of them; nothing if none
// helps. Runs on the caller's threads, whose number does not change the result.
std::optional<FeatureSplit> FindSplit(const FeaturePool& pool,
                                      std::span<const FeatureId> candidates,
                                      const WeightedSamples& samples, Criterion criterion,
                                      const SearchOptions& options, Random& random);

}  // namespace cascade
