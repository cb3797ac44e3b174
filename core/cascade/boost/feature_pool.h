#pragma once

#include <cstdint>
#include <vector>

namespace cascade {

// Names a feature within its pool. Of two equally good features the lower wins.
using FeatureId = uint64_t;

inline constexpr int kBins = 256;

enum class BinKind {
  kOrdered,      // Quantised values: a split is a threshold.
  kCategorical,  // Codes: a split is any subset.
};

// All that boosting knows of a feature family: a matrix with one byte for each feature and sample,
// whose rows may be stored or computed when asked for.
class FeaturePool {
 public:
  virtual ~FeaturePool() = default;

  virtual BinKind kind() const = 0;

  // The features on offer for the next tree.
  virtual std::vector<FeatureId> Draw() = 0;

  // Features that differ a little from this one. A pool too large to offer whole names them, and
  // the search climbs from the best that were drawn.
  virtual std::vector<FeatureId> Neighbors(FeatureId /*feature*/) const { return {}; }

  // The feature's bin for each sample, in the pool's own memory or in `scratch`. Thread-safe.
  virtual const uint8_t* Bins(FeatureId feature, std::vector<uint8_t>& scratch) const = 0;
};

}  // namespace cascade
