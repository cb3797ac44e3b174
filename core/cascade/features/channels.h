#pragma once

#include <cstddef>
#include <cstdint>

#include "cascade/base/aligned_buffer.h"
#include "cascade/base/geometry.h"
#include "cascade/model/features.h"

namespace cascade {

// Cells depend on the pixels up to this far beyond them.
inline constexpr int kChannelApron = 8;

// The channels of a block of cells. A value is stored less 128, as a signed byte.
//
// Gradients are central differences. They are shared between the two nearest of six directions,
// summed over the cell, divided by N (their size blurred over 5x5 cells, plus 4), smoothed with
// 1-2-1 and compressed like a square root. The contrast is 128 + 80 * (luma - blurred luma) / N.
// All of it is integer arithmetic but for one division, so every instruction set agrees.
class ChannelPlanes {
 public:
  // One more plane, which holds zeros, makes a single cell a difference too.
  static constexpr int kZeros = kChannels;

  explicit ChannelPlanes(Size most_cells);

  // Where a cell lies from origin(), in planes made for so many columns of cells.
  static int Offset(int most_columns, int channel, Cell cell) {
    return cell.y * RowStride(most_columns) + channel * Pitch(most_columns) + cell.x;
  }
  static int RowStride(int most_columns) { return (kZeros + 1) * Pitch(most_columns) + 64; }

  // Fills all channels but the chroma. `luma` is the top left pixel of the first cell. The apron
  // round the cells must be filled, and 192 bytes after each row readable.
  void Compute(const uint8_t* luma, ptrdiff_t stride, Size cells);

  // Where to write the 0 to 255 values of Cr (0) or Cb (1), whose rows lie row_stride() apart.
  uint8_t* chroma(int which);
  // To be called once both are written.
  void FinishChroma(Size cells);

  const int8_t* origin() const { return planes_.data(); }
  int row_stride() const { return RowStride(columns_); }
  const int8_t* row(int channel, int y) const {
    return origin() + Offset(columns_, channel, {0, y});
  }

 private:
  static int Pitch(int most_columns) { return CeilDiv(most_columns, 64) * 64; }

  int columns_;
  AlignedBuffer<int8_t> planes_;
  AlignedBuffer<uint16_t> scratch_;
};

// out[i] = 128 + plus[i] - minus[i], cut off at 0 and 255.
void SaturatedDifferences(const uint8_t* plus, const uint8_t* minus, size_t count, uint8_t* out);

}  // namespace cascade
