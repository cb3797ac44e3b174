#pragma once

#include <algorithm>

#include "cascade/features/patches.h"

// Correlation through the Fourier transform, in tiles that overlap by a patch's side. Two tiles
// that lie side by side are transformed as one, as its real and imaginary parts.
namespace cascade {

inline constexpr int kSpectrumSide = 64;
inline constexpr int kSpectrumFloats = 2 * kSpectrumSide * kSpectrumSide;
inline constexpr int kMaxTileStep = 48;  // Three of the widest vectors.

// How many places each way a tile gives for a patch of this side.
constexpr int TileStep(int side) {
  return std::min((kSpectrumSide + 1 - side) / kPatchBlock.height * kPatchBlock.height,
                  kMaxTileStep);
}

// All buffers are aligned, and all strides are multiples of a block's width.

void TransformPatch(const PatchTemplate& patch, float* spectrum);

// The tiles whose top left corners are (x, y) and (x + step, y).
void TransformTiles(const PatchPlanes& planes, PatchFilter filter, int x, int y, int step,
                    float* spectrum);

// What normalises the correlations of patches of this side whose top left corners are `places`.
void ComputeInverseNorms(const PatchPlanes& planes, PatchFilter filter, int side, const Box& places,
                         float* norms, int stride);

// The cubed correlations in `step` rows of `columns` places, but at most 2 * step. It may spoil
// what lies to their right, up to a block's width beyond the second tile.
void CorrelateTiles(const float* tiles, const float* patch, int step, int columns,
                    const float* norms, float* cubes, int stride);

// Sets so many neighbouring columns to 0. They need not be aligned.
inline constexpr int kClearedWidth = 2 * kPatchBlock.width;
void ClearColumns(float* first, int rows, int stride);

}  // namespace cascade
