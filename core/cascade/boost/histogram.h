#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "cascade/boost/feature_pool.h"

namespace cascade {

// The weight of some samples and the sum of weight * response, in fixed point so that the order of
// adding cannot matter. Over all samples each stays within about kTotalWeight.
struct alignas(8) Moments {
  int32_t weight = 0;  // Never negative.
  int32_t sum = 0;

  // One addition does for both, as a weight never carries.
  Moments& operator+=(Moments other) {
    return *this = std::bit_cast<Moments>(std::bit_cast<uint64_t>(*this) +
                                          std::bit_cast<uint64_t>(other));
  }
  Moments operator-(Moments other) const { return {weight - other.weight, sum - other.sum}; }
  bool operator==(const Moments&) const = default;
};
static_assert(std::endian::native == std::endian::little);

inline constexpr double kTotalWeight = 1 << 30;

// Some of the samples, by rising index.
struct WeightedSamples {
  std::vector<uint32_t> indices;
  std::vector<Moments> moments;

  size_t size() const { return indices.size(); }
  void Add(uint32_t index, Moments value) {
    indices.push_back(index);
    moments.push_back(value);
  }
  Moments Total() const;
};

struct alignas(64) Histogram : std::array<Moments, kBins> {};

// Histograms are cheapest when so many are built in one pass over the samples.
inline constexpr size_t kHistogramBatch = 4;

// Makes histograms[i] that of the bins in rows[i].
void BuildHistograms(std::span<const uint8_t* const> rows, const WeightedSamples& samples,
                     Histogram* histograms);

}  // namespace cascade
