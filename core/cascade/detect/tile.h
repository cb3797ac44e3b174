#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "cascade/base/aligned_buffer.h"
#include "cascade/base/geometry.h"
#include "cascade/detect/pacer.h"
#include "cascade/features/haar.h"

// A level is scanned in tiles. Each has integral images of its own, which stay in the cache and
// whose strides are known when a model is compiled. They wrap round, and start from whatever their
// memory held: only differences are ever used.
namespace cascade {

// Windows are named in words of 32 neighbours in a row, a bit each, the lowest on the left.
inline constexpr int kWord = 32;

// The lowest `count` bits, or all.
constexpr uint32_t FirstBits(int count) { return count >= kWord ? ~0U : (1U << count) - 1; }

// The most columns and rows of windows in a tile. Tiles overlap by a window, so they grow with it.
inline Size TileCapacity(Size window, int step) {
  return {std::max(256, CeilDiv(window.width / step, kWord) * kWord),
          std::max(256, window.height) / step};
}

// The pixels under so many columns and rows of windows.
inline Size PixelsUnder(Size windows, Size window, int step) {
  return {(windows.width - 1) * step + window.width, (windows.height - 1) * step + window.height};
}

struct Tile {
  const uint8_t* pixels = nullptr;  // With a border of one pixel for HOG.
  ptrdiff_t stride = 0;
  Size size;     // In pixels.
  Size windows;  // Columns and rows.

  const uint8_t* row(int y) const { return pixels + y * stride; }
};

// Where the entries of a tile's integral images lie. With a step of 2 a row holds its even columns
// and then its odd ones, so that a corner of neighbouring windows is always one contiguous load.
struct PlaneLayout {
  int step = 1;
  int column_stride = 1;
  int phase_stride = 0;
  int row_stride = 0;

  static PlaneLayout ForTile(Size window, int step, int planes) {
    const int words = CeilDiv(TileCapacity(window, step).width + window.width / step + 1, kWord);
    // An odd count of cache lines spreads a window's rows over the cache's sets.
    return {step, 1, words * kWord, (planes * step * words | 1) * kWord};
  }

  // For one word of scattered windows that have been copied side by side.
  static PlaneLayout ForBlock(Size window, int planes) {
    const int row = (window.width + 1) * kWord;
    return {1, kWord, row, planes * row};
  }

  size_t TileSize(Size window) const {
    return (PixelsUnder(TileCapacity(window, step), window, step).height + size_t{1}) * row_stride;
  }

  int Offset(int plane, int x, int y) const {
    return y * row_stride + (plane * step + x % step) * phase_stride + x / step * column_stride;
  }

  std::array<int32_t, 4> Offsets(int plane, const Box& box, bool tilted = false) const {
    std::array<int32_t, 4> offsets{};
    std::ranges::transform(CornersOf(box, tilted), offsets.begin(),
                           [&](Corner corner) { return Offset(plane, corner.x, corner.y); });
    return offsets;
  }
};

}  // namespace cascade
