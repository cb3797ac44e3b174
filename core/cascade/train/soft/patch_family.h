#pragma once

#include <vector>

#include "cascade/features/patches.h"
#include "cascade/train/pictures.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/soft_plan.h"

namespace cascade {

// A dictionary of patches, whose features are a sample's values.
class PatchFamily : public SoftFamily {
 public:
  // Cuts the patches from a seeded choice of the examples, none of them held back. Fails with
  // INVALID_ARGUMENT if they show no edges.
  static absl::StatusOr<std::unique_ptr<PatchFamily>> Create(const SoftPlan& plan,
                                                             Pictures& pictures);

  int apron() const override { return reach_ + PatchPlanes::kApron; }
  Sample Describe(const WindowPixels& pixels) const override {
    return DescribeAt(Filter(pixels), 0, 0);
  }
  std::unique_ptr<FeaturePool> NewPool(const SampleMatrix& matrix, uint64_t seed) const override;
  Node AddSplit(FeatureId feature, int first_right, ModelSpec& spec) const override;

  // A feature's value as a sample holds it.
  static uint8_t Bin(float value);
  // The filtered images of `pixels`, whose windows then start at (reach(), reach()).
  PatchPlanes Filter(const WindowPixels& pixels) const;
  // The window that lies so far from the first.
  Sample DescribeAt(const PatchPlanes& planes, int x, int y) const;
  int reach() const { return reach_; }
  const std::vector<PatchTemplate>& templates() const { return templates_; }
  // The examples that gave patches, as Example::index.
  const std::vector<size_t>& donors() const { return donors_; }

 private:
  int reach_ = 0;
  bool draws_all_ = false;
  std::vector<PatchFeature> dictionary_;
  std::vector<PatchTemplate> templates_;
  std::vector<size_t> donors_;
};

}  // namespace cascade
