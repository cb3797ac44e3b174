#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "cascade/features/patch_maps.h"

namespace cascade {

struct PatchStump {
  int feature = 0;
  float threshold = 0;
  float below = 0;  // The leaves.
  float above = 0;
  float pass_mark = -HUGE_VALF;  // Set where a stage ends.
  float rejected_margin = 0;

  float LeafAtZero() const { return 0 < threshold ? below : above; }
};

// The running sums of a tile's windows.
class PatchSums {
 public:
  PatchSums(Size windows, float start, bool all_margins);

  // Adds the stump's leaves in the live blocks, and drops the windows that fall.
  void Add(const PatchStump& stump, const PatchResponse& response);

  // Adds what the stump's leaves differ by from its leaf at 0, and drops nothing.
  void Add(const PatchStump& stump, const PatchRows& rows);

  // Adds the absolute values.
  void AddMagnitudes(const PatchRows& rows);

  // The blocks in which any window is left.
  std::span<const Cell> live() const { return live_; }

  // Minus infinity for a window that was dropped.
  float sum(int column, int row) const { return sums_.data()[row * stride_ + column]; }
  // With `all_margins` only.
  float margin(int column, int row) const {
    return std::isinf(sum(column, row)) ? rejected_[row * stride_ + column] : sum(column, row);
  }

 private:
  Size blocks_;
  int stride_;
  AlignedBuffer<float> sums_;
  std::vector<float> rejected_;
  std::vector<Cell> live_;
};

inline constexpr float kPackedUnit = 1.F / 32768;

// Writes the values in those units, rounded down, without gaps between the rows.
void PackRows(const PatchRows& rows, int16_t* out);

}  // namespace cascade
