#include "cascade/boost/sampling.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace cascade {

WeightedSamples TrimLightest(const WeightedSamples& samples, double share) {
  if (share >= 1 || samples.size() == 0) return samples;
  std::vector<int32_t> weights(samples.size());
  std::ranges::transform(samples.moments, weights.begin(), &Moments::weight);

  // A weighted quickselect for the lightest sample that is still needed.
  double missing = share * samples.Total().weight;
  auto first = weights.begin();
  for (auto last = weights.end(); last - first > 1;) {
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, std::greater());
    const int32_t heavier = std::reduce(first, middle);
    if (heavier >= missing) {
      last = middle;
    } else {
      missing -= heavier;
      first = middle;
    }
  }

  WeightedSamples kept;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples.moments[i].weight >= *first) kept.Add(samples.indices[i], samples.moments[i]);
  }
  return kept;
}

WeightedSamples Thin(const WeightedSamples& samples, size_t count, Random& random) {
  if (samples.size() <= count) return samples;
  // The weight that one drawn sample stands for. Each pass lowers it towards the one that draws
  // `count`, as the samples that are heavier than it count only once.
  int64_t step = samples.Total().weight / static_cast<int64_t>(count) + 1;
  for (int pass = 0; pass < 3; ++pass) {
    int64_t capped = 0;
    for (const Moments value : samples.moments) capped += std::min<int64_t>(value.weight, step);
    step = capped / static_cast<int64_t>(count) + 1;
  }

  WeightedSamples kept;
  auto owed = static_cast<int64_t>(random.Below(step));
  for (size_t i = 0; i < samples.size(); ++i) {
    const Moments value = samples.moments[i];
    if (value.weight >= step) {
      kept.Add(samples.indices[i], value);
      continue;
    }
    owed += value.weight;
    if (owed >= step) {
      owed -= step;
      kept.Add(samples.indices[i],
               {static_cast<int32_t>(step), static_cast<int32_t>(step * value.sum / value.weight)});
    }
  }
  return kept;
}

}  // namespace cascade
