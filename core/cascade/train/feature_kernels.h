#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// One feature over many samples, vectorised. `count` is a multiple of kSampleBlock, and every
// instruction set gives the same bits.
namespace cascade {

// A row of SampleIntegrals, and its weight in a Haar feature.
struct WeightedRow {
  const uint32_t* sums = nullptr;
  int32_t weight = 0;
};

// values[i] = float(the weighted sum of the corners) * factors[i].
void HaarValues(std::span<const WeightedRow> corners, const float* factors, size_t count,
                float* values);

// Cuts the range of the values into kBins equal parts. A larger value never has a lower bin.
void Quantize(const float* values, size_t count, uint8_t* bins);

// `grid` has the 4x4 corners of the cells, by rows. A cell's sum must fit the type.
void LbpCodes(const std::array<const uint16_t*, 16>& grid, size_t count, uint8_t* codes);
void LbpCodes(const std::array<const uint32_t*, 16>& grid, size_t count, uint8_t* codes);

}  // namespace cascade
