#include "cascade/boost/sampling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace cascade {

WeightedSamples TrimLightest(const WeightedSamples& samples, double share) {
  if (share >= 1 || samples.size() == 0) return samples;
  // The top bits of a float put the weights in classes, 16 to an octave. Only the class of the
  // lightest sample that is still needed has to be sorted.
  const auto class_of = [](int32_t weight) {
    return std::bit_cast<uint32_t>(static_cast<float>(weight + 1)) / (1 << 19) - 127 * 16;
  };
  std::array<int32_t, 32 * 16> classes{};
  for (const Moments value : samples.moments) classes[class_of(value.weight)] += value.weight;
  double missing = share * std::reduce(classes.begin(), classes.end());
  uint32_t last = classes.size() - 1;
  for (; last > 0 && classes[last] < missing; --last) missing -= classes[last];

  std::vector<int32_t> weights;
  for (const Moments value : samples.moments) {
    if (class_of(value.weight) == last) weights.push_back(value.weight);
  }
  std::ranges::sort(weights, std::greater());
  int32_t least = INT32_MAX;
  for (size_t i = 0; i < weights.size() && missing > 0; ++i) missing -= least = weights[i];
  return samples.Where([least](uint32_t, Moments value) { return value.weight >= least; });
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
