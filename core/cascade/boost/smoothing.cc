#include "cascade/boost/smoothing.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace cascade {
namespace {

// The neighbours together count for so much, and the feature itself for the rest.
constexpr double kNeighborShare = 0.8;
// The codes one bit away weigh as much as an average code and so many samples.
constexpr double kPriorSamples = 16;

}  // namespace

std::array<int, kBins> SmoothedOrder(const FeaturePool& pool, FeatureId feature,
                                     const Histogram& histogram, const WeightedSamples& samples) {
  std::array<double, kBins> weights{};
  std::array<double, kBins> sums{};
  const auto blend = [&](const Histogram& part, double share) {
    for (int code = 0; code < kBins; ++code) {
      weights[code] += share * part[code].weight;
      sums[code] += share * part[code].sum;
    }
  };
  blend(histogram, 1 - kNeighborShare);
  const std::vector<FeatureId> neighbors = pool.Neighbors(feature);
  std::vector<uint8_t> scratch;
  for (const FeatureId neighbor : neighbors) {
    const uint8_t* row = pool.Bins(neighbor, scratch);
    Histogram part;
    BuildHistograms({&row, 1}, samples, &part);
    blend(part, kNeighborShare / static_cast<double>(neighbors.size()));
  }

  // The codes one bit away count each as far as it is itself known.
  const double prior = std::accumulate(weights.begin(), weights.end(), 0.0) *
                       (1.0 / kBins + kPriorSamples / static_cast<double>(samples.size()));
  std::array<double, kBins> estimates;
  for (int code = 0; code < kBins; ++code) {
    double known = 0.5;
    double nearby = 0;
    for (int bit = 1; bit < kBins; bit <<= 1) {
      known += weights[code ^ bit] / (weights[code ^ bit] + prior);
      nearby += sums[code ^ bit] / (weights[code ^ bit] + prior);
    }
    estimates[code] = (sums[code] + prior * nearby / known) / (weights[code] + prior);
  }
  std::array<int, kBins> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int code) { return estimates[code]; });
  return order;
}

}  // namespace cascade
