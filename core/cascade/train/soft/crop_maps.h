#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/features/patch_maps.h"
#include "cascade/train/soft/patch_family.h"

namespace cascade {

// The maps of all features over a crop: first for their peaks, and then for their values there. One
// thread uses it for crop after crop.
class CropMaps {
 public:
  // With `keep`, the maps stay in memory between the two steps, and otherwise they are made twice.
  // The samples are the same.
  CropMaps(const PatchFamily& family, Size window, bool keep, const StopCheck& stop)
      : family_(family), window_(window), keep_(keep), stop_(stop) {}

  // What keeping takes at most.
  static size_t Bytes(const PatchFamily& family, Size crop);

  // The pixels at which the mean absolute feature has a peak, the highest first. The planes are
  // those of the windows that are centred on the crop's pixels.
  std::vector<Cell> Peaks(const PatchPlanes& planes, Size crop);

  // The windows centred on these pixels of the crop that was last given to Peaks.
  std::vector<Sample> Describe(const PatchPlanes& planes, std::span<const Cell> centres) const;

 private:
  struct KeptRows {
    size_t patch = 0;
    Box windows;
  };

  void Compute(const PatchPlanes& planes, const std::function<void(const PatchRows&)>& take) const;

  const PatchFamily& family_;
  Size window_;
  bool keep_;
  const StopCheck& stop_;
  Size crop_;
  std::vector<KeptRows> kept_;
  std::vector<int16_t> values_;  // Those of kept_, one after the other.
};

}  // namespace cascade
