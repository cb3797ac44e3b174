#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/histogram.h"
#include "cascade/boost/random.h"

namespace cascade::test {

// The plainest feature family: a stored matrix, offered whole.
struct MatrixPool : FeaturePool {
  BinKind bin_kind = BinKind::kOrdered;
  std::vector<std::vector<uint8_t>> rows;

  BinKind kind() const override { return bin_kind; }
  std::vector<FeatureId> Draw() override {
    std::vector<FeatureId> all(rows.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const uint8_t* Bins(FeatureId feature, std::vector<uint8_t>& /*scratch*/) const override {
    return rows[feature].data();
  }
};

// Features that each tend, more or less, to be higher on the first `positives` samples.
inline MatrixPool NoisyPool(size_t features, size_t positives, size_t negatives, Random& random) {
  MatrixPool pool;
  pool.rows.resize(features);
  for (std::vector<uint8_t>& row : pool.rows) {
    const uint64_t lift = random.Below(56);
    for (size_t i = 0; i < positives + negatives; ++i) {
      row.push_back(random.Below(100) + random.Below(100) + (i < positives ? lift : 0));
    }
  }
  return pool;
}

// Weights over three orders of magnitude, and the response +1 on the first `positives`.
inline WeightedSamples RandomWeights(size_t positives, size_t negatives, Random& random) {
  WeightedSamples samples;
  for (size_t i = 0; i < positives + negatives; ++i) {
    const auto weight = static_cast<int32_t>((50 + random.Below(50)) << random.Below(10));
    samples.Add(i, {weight, i < positives ? weight : -weight});
  }
  return samples;
}

}  // namespace cascade::test
