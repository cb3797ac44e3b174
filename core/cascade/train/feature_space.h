#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cascade/base/geometry.h"
#include "cascade/boost/feature_pool.h"
#include "cascade/boost/random.h"
#include "cascade/model/features.h"
#include "cascade/train/options.h"

namespace cascade {

// Every Haar or LBP feature that fits a window: the same sets as opencv_traincascade's. A feature
// is a pattern of equal cells, and its id holds the pattern, the cell's size and the position, so
// the millions of features of a large window are never listed.
class FeatureSpace {
 public:
  FeatureSpace(FeatureFamily family, HaarMode mode, Size window);

  uint64_t size() const { return size_; }
  bool has_tilted() const { return has_tilted_; }

  // `count` different features, spread evenly over the space; all if there are no more than that.
  std::vector<FeatureId> Sample(size_t count, Random& random) const;

  // The feature moved by a pixel, or with its cells a pixel larger or smaller.
  std::vector<FeatureId> Neighbors(FeatureId feature) const;

  static HaarFeature Haar(FeatureId feature);
  static LbpFeature Lbp(FeatureId feature);

 private:
  // The features of one pattern and cell size.
  struct Group {
    int pattern = 0;
    Size cell;
    Box positions;
  };

  Size window_;
  std::vector<Group> groups_;
  uint64_t size_ = 0;
  bool has_tilted_ = false;
};

}  // namespace cascade
