#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "cascade/boost/feature_pool.h"
#include "cascade/boost/tree.h"
#include "cascade/image/image.h"
#include "cascade/model/model.h"

namespace cascade {

// The pixels of one window, with the apron that its features read.
class WindowPixels {
 public:
  // Kernels read whole vectors, so there are rows to spare below.
  WindowPixels(Size window, int apron)
      : apron_(apron),
        size_{window.width + 2 * apron, window.height + 2 * apron},
        luma_({size_.width, size_.height + CeilDiv(256, size_.width)}) {}

  int apron() const { return apron_; }
  ImageView luma() const { return luma_.view().Crop({0, 0, size_.width, size_.height}); }
  uint8_t* luma_pixels() { return luma_.row(0); }

  // Cr and Cb, with a pixel for each cell and no apron. Empty means grey.
  std::array<Image, 2> chroma;

 private:
  int apron_;
  Size size_;
  Image luma_;
};

// A window as boosting sees it: one byte for each of a family's values.
using Sample = std::vector<uint8_t>;

// Samples, stored value by value.
struct SampleMatrix {
  size_t samples = 0;
  std::unique_ptr<uint8_t[]> bytes;

  const uint8_t* row(size_t value) const { return &bytes[value * samples]; }
};

// What training asks of a soft family. Immutable.
class SoftFamily {
 public:
  virtual ~SoftFamily() = default;

  virtual int apron() const = 0;
  virtual Sample Describe(const WindowPixels& pixels) const = 0;

  // The matrix must outlive the pool.
  virtual std::unique_ptr<FeaturePool> NewPool(const SampleMatrix& matrix, uint64_t seed) const = 0;

  // Adds the feature of a split from that pool to the model, and returns the split in its terms:
  // the bins from `first_right` up go right.
  virtual Node AddSplit(FeatureId feature, int first_right, ModelSpec& spec) const = 0;
};

std::unique_ptr<SoftFamily> MakeChannelFamily(Size window, bool colour);

}  // namespace cascade
