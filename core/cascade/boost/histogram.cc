#include "cascade/boost/histogram.h"

#include <algorithm>

namespace cascade {
namespace {

// Several rows share the loads of a sample, and hide each other's waits for a bin just written.
template <size_t kRows>
void Accumulate(const uint8_t* const* rows, const WeightedSamples& samples,
                Histogram* __restrict histograms) {
  std::array<const uint8_t*, kRows> bins;
  std::copy_n(rows, kRows, bins.begin());
  const uint32_t* indices = samples.indices.data();
  const Moments* moments = samples.moments.data();
  for (size_t i = 0, count = samples.size(); i < count; ++i) {
    const uint32_t index = indices[i];
    const Moments value = moments[i];
#pragma GCC unroll 8
    for (size_t row = 0; row < kRows; ++row) histograms[row][bins[row][index]] += value;
  }
}

}  // namespace

Moments WeightedSamples::Total() const {
  Moments total;
  for (const Moments value : moments) total += value;
  return total;
}

void BuildHistograms(std::span<const uint8_t* const> rows, const WeightedSamples& samples,
                     Histogram* histograms) {
  std::fill_n(histograms, rows.size(), Histogram{});
  size_t row = 0;
  for (; row + kHistogramBatch <= rows.size(); row += kHistogramBatch) {
    Accumulate<kHistogramBatch>(&rows[row], samples, histograms + row);
  }
  for (; row < rows.size(); ++row) Accumulate<1>(&rows[row], samples, histograms + row);
}

}  // namespace cascade
