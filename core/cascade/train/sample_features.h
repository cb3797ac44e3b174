#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/tree.h"
#include "cascade/image/image.h"
#include "cascade/model/model.h"
#include "cascade/train/options.h"

namespace cascade {

// The features of one family on a fixed set of windows, with the values that the scanner computes.
class SampleFeatures {
 public:
  // Works in `memory`, which must have Bytes() and outlive the result.
  static std::unique_ptr<SampleFeatures> Create(FeatureFamily family, HaarMode mode,
                                                std::span<const ImageView> samples,
                                                std::byte* memory);
  static size_t Bytes(FeatureFamily family, HaarMode mode, Size window, size_t samples);

  virtual ~SampleFeatures() = default;

  virtual BinKind kind() const = 0;

  // Writes PaddedSamples() bins of a feature of a FeatureSpace. Thread-safe.
  virtual void ComputeBins(FeatureId feature, uint8_t* bins) const = 0;

  // The model's node that sends every sample the same way. Adds its feature to `features`, if new.
  virtual Node Export(const BinNode& node, Features& features) const = 0;
};

}  // namespace cascade
