#include <algorithm>

#include "cascade/boost/split.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/boost/quick_fit.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, 16>;
using Floats = hn::RebindToFloat<Ints>;

// Tries every threshold.
float OrderedFit(const Histogram& histogram, Moments total, Criterion criterion) {
  Histogram below;
  Moments running;
#pragma GCC unroll 8
  for (int bin = 0; bin < kBins; ++bin) below[bin] = running += histogram[bin];

  const Ints di;
  const Floats df;
  const auto fit = [&](hn::Vec<Ints> weight, hn::Vec<Ints> sum) HWY_ATTR {
    const auto value = hn::ConvertTo(df, sum);
    if (criterion == Criterion::kMisclassification) return hn::Abs(value);
    return hn::Div(hn::Mul(value, value), hn::ConvertTo(df, hn::Max(weight, hn::Set(di, 1))));
  };
  auto best = hn::Zero(df);
  for (size_t bin = 0; bin < kBins; bin += hn::Lanes(di)) {
    hn::Vec<Ints> weight;
    hn::Vec<Ints> sum;
    hn::LoadInterleaved2(di, &below[bin].weight, weight, sum);
    const auto right =
        fit(hn::Sub(hn::Set(di, total.weight), weight), hn::Sub(hn::Set(di, total.sum), sum));
    best = hn::Max(best, hn::Add(fit(weight, sum), right));
  }
  return hn::GetLane(hn::MaxOfLanes(df, best));
}

// The bins whose mean response is below `cut`.
Moments BinsBelow(const Histogram& histogram, float cut) {
  const Ints di;
  const Floats df;
  auto weights = hn::Zero(di);
  auto sums = hn::Zero(di);
  for (size_t bin = 0; bin < kBins; bin += hn::Lanes(di)) {
    hn::Vec<Ints> weight;
    hn::Vec<Ints> sum;
    hn::LoadInterleaved2(di, &histogram[bin].weight, weight, sum);
    const auto limit = hn::Mul(hn::ConvertTo(df, weight), hn::Set(df, cut));
    const auto below = hn::RebindMask(di, hn::Lt(hn::ConvertTo(df, sum), limit));
    weights = hn::Add(weights, hn::IfThenElseZero(below, weight));
    sums = hn::Add(sums, hn::IfThenElseZero(below, sum));
  }
  return {hn::GetLane(hn::SumOfLanes(di, weights)), hn::GetLane(hn::SumOfLanes(di, sums))};
}

// Two steps of two-means clustering stand in for sorting the categories.
float CategoricalFit(const Histogram& histogram, Moments total, Criterion criterion) {
  const auto mean = [](Moments samples) {
    return static_cast<float>(samples.sum) / static_cast<float>(std::max(samples.weight, 1));
  };
  const bool by_sign = criterion == Criterion::kMisclassification;
  Moments left = BinsBelow(histogram, by_sign ? 0 : mean(total));
  if (!by_sign) left = BinsBelow(histogram, (mean(left) + mean(total - left)) / 2);
  return static_cast<float>(Fit(left, criterion) + Fit(total - left, criterion));
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(OrderedFit);
HWY_EXPORT(CategoricalFit);

float QuickFit(const Histogram& histogram, Moments total, BinKind kind, Criterion criterion) {
  return kind == BinKind::kOrdered
             ? HWY_DYNAMIC_DISPATCH(OrderedFit)(histogram, total, criterion)
             : HWY_DYNAMIC_DISPATCH(CategoricalFit)(histogram, total, criterion);
}

}  // namespace cascade
#endif
