#include "cascade/boost/split.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace cascade {
namespace {

double Mean(Moments samples) { return static_cast<double>(samples.sum) / samples.weight; }

}  // namespace

double Fit(Moments samples, Criterion criterion) {
  if (criterion == Criterion::kMisclassification) return std::abs(samples.sum);
  return samples.weight > 0 ? Mean(samples) * samples.sum : 0;
}

Split BestSplit(const Histogram& histogram, BinKind kind, Criterion criterion) {
  Moments total;
  std::vector<int> order;
  for (int bin = 0; bin < kBins; ++bin) {
    if (histogram[bin].weight == 0) continue;
    total += histogram[bin];
    order.push_back(bin);
  }
  // The best subset is a prefix of the categories sorted by mean response (Fisher, 1958).
  if (kind == BinKind::kCategorical) {
    std::ranges::stable_sort(order, {}, [&](int bin) { return Mean(histogram[bin]); });
  }

  Split split;
  size_t left_count = 0;
  Moments left;
  Moments best_left;
  for (size_t count = 1; count < order.size(); ++count) {
    left += histogram[order[count - 1]];
    const double gain = Fit(left, criterion) + Fit(total - left, criterion) - Fit(total, criterion);
    // Less than one unit of weight is rounding.
    if (gain > std::max(split.gain, 0.5)) {
      split.gain = gain;
      left_count = count;
      best_left = left;
    }
  }
  if (left_count == 0) return split;

  if (kind == BinKind::kOrdered) {
    const int last_left = (order[left_count - 1] + order[left_count] - 1) / 2;
    for (int bin = 0; bin <= last_left; ++bin) split.left_bins.set(bin);
    return split;
  }
  if (Mean(best_left) + Mean(total - best_left) > 0) split.left_bins.set();
  for (size_t i = 0; i < order.size(); ++i) split.left_bins[order[i]] = i < left_count;
  return split;
}

}  // namespace cascade
