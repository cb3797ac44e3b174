#include "cascade/boost/split.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace cascade {
namespace {

double Mean(Moments samples) {
  return static_cast<double>(samples.sum) / std::max(samples.weight, 1);
}

}  // namespace

double Fit(Moments samples, Criterion criterion) {
  if (criterion == Criterion::kMisclassification) return std::abs(samples.sum);
  return Mean(samples) * samples.sum;
}

Split BestPrefixSplit(const Histogram& histogram, std::span<const int> order, Criterion criterion) {
  Moments total;
  for (const int bin : order) total += histogram[bin];
  Split split;
  // The cuts from the one to the other have only empty bins between them, and the middle is taken.
  size_t first_cut = 0;
  size_t last_cut = 0;
  Moments left;
  for (size_t cut = 1; cut < order.size(); ++cut) {
    const Moments bin = histogram[order[cut - 1]];
    if (bin.weight == 0 && first_cut > 0 && last_cut == cut - 1) last_cut = cut;
    left += bin;
    const double gain = Fit(left, criterion) + Fit(total - left, criterion) - Fit(total, criterion);
    // Less than one unit of weight is rounding.
    if (gain > std::max(split.gain, 0.5)) {
      split.gain = gain;
      first_cut = last_cut = cut;
    }
  }
  for (const int bin : order.first((first_cut + last_cut) / 2)) split.left_bins.set(bin);
  return split;
}

Split BestSplit(const Histogram& histogram, BinKind kind, Criterion criterion) {
  std::array<int, kBins> order;
  std::iota(order.begin(), order.end(), 0);
  // The best subset is a prefix of the categories sorted by mean response (Fisher, 1958).
  if (kind == BinKind::kCategorical) {
    std::ranges::stable_sort(order, {}, [&](int bin) { return Mean(histogram[bin]); });
  }
  return BestPrefixSplit(histogram, order, criterion);
}

}  // namespace cascade
