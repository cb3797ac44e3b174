#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "cascade/boost/feature_pool.h"
#include "cascade/train/feature_space.h"
#include "cascade/train/sample_features.h"

namespace cascade {

// What one stage boosts over: a sample of the feature space, binned once, from which the search may
// climb to any other feature.
class StagePool final : public FeaturePool {
 public:
  // Keeps the bins of as many of the `offered` features as fit in `memory`, and computes all others
  // when they are asked for. What is passed by reference must outlive this.
  StagePool(const FeatureSpace& space, const SampleFeatures& features, size_t samples,
            std::vector<FeatureId> offered, std::span<std::byte> memory);

  BinKind kind() const override { return features_.kind(); }
  std::vector<FeatureId> Draw() override { return offered_; }
  std::vector<FeatureId> Neighbors(FeatureId feature) const override {
    return space_.Neighbors(feature);
  }
  const uint8_t* Bins(FeatureId feature, std::vector<uint8_t>& scratch) const override;

 private:
  const FeatureSpace& space_;
  const SampleFeatures& features_;
  std::vector<FeatureId> offered_;
  size_t row_bytes_;
  absl::flat_hash_map<FeatureId, const uint8_t*> kept_;
};

}  // namespace cascade
