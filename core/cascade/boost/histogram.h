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

  // Those for which keep(index, moments) holds. Without a branch, which could not be predicted.
  template <class Keep>
  WeightedSamples Where(Keep keep) const {
    WeightedSamples kept{std::vector<uint32_t>(size()), std::vector<Moments>(size())};
    size_t count = 0;
    for (size_t i = 0; i < size(); ++i) {
      kept.indices[count] = indices[i];
      kept.moments[count] = moments[i];
      count += keep(indices[i], moments[i]) ? 1 : 0;
    }
    kept.indices.resize(count);
    kept.moments.resize(count);
    return kept;
  }
};

struct alignas(64) Histogram : std::array<Moments, kBins> {};

// Histograms are cheapest when so many are built in one pass over the samples.
inline constexpr size_t kHistogramBatch = 4;

// Makes histograms[i] that of the bins in rows[i].
void BuildHistograms(std::span<const uint8_t* const> rows, const WeightedSamples& samples,
                     Histogram* histograms);

}  // namespace cascade
