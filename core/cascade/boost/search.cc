#include "cascade/boost/search.h"

#include <algorithm>
#include <array>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "cascade/base/thread_pool.h"
#include "cascade/boost/sampling.h"
#include "cascade/boost/smoothing.h"

namespace cascade {
namespace {

// So many of the best features get the exact split, over all samples.
constexpr size_t kExactSplits = 4;
// Histogram updates in one piece of parallel work: some tens of microseconds.
constexpr size_t kUpdatesPerTask = 40'000;

struct Ranked {
  FeatureId feature = 0;
  float fit = 0;

  // The better comes first.
  bool operator<(const Ranked& other) const {
    return fit != other.fit ? fit > other.fit : feature < other.feature;
  }
};

void KeepBest(std::vector<Ranked>& ranked, size_t count) {
  count = std::min(count, ranked.size());
  std::partial_sort(ranked.begin(), ranked.begin() + count, ranked.end());
  ranked.resize(count);
}

struct Ranker {
  const FeaturePool& pool;
  const WeightedSamples& samples;
  Criterion criterion;
  const StopCheck& stop;
  Moments total = samples.Total();

  // Sets the fit of each.
  void Rate(std::span<Ranked> features) const {
    const size_t batches = 1 + kUpdatesPerTask / (kHistogramBatch * (samples.size() + kBins));
    const size_t per_task = batches * kHistogramBatch;
    ParallelFor((features.size() + per_task - 1) / per_task, [&](size_t task) {
      if (task % 16 == 0 && ShouldStop(stop)) return;
      const size_t end = std::min(features.size(), (task + 1) * per_task);
      for (size_t first = task * per_task; first < end; first += kHistogramBatch) {
        RateBatch(features.subspan(first, std::min(kHistogramBatch, end - first)));
      }
    });
  }

  void RateBatch(std::span<Ranked> batch) const {
    thread_local std::array<std::vector<uint8_t>, kHistogramBatch> scratch;
    thread_local std::array<Histogram, kHistogramBatch> histograms;
    std::array<const uint8_t*, kHistogramBatch> rows{};
    for (size_t i = 0; i < batch.size(); ++i) rows[i] = pool.Bins(batch[i].feature, scratch[i]);
    BuildHistograms({rows.data(), batch.size()}, samples, histograms.data());
    for (size_t i = 0; i < batch.size(); ++i) {
      batch[i].fit = QuickFit(histograms[i], total, pool.kind(), criterion);
    }
  }
};

// Hill-climbs from the first `count` of `ranked`, in step, and appends all that it tries.
void Climb(const Ranker& ranker, size_t count, std::vector<Ranked>& ranked) {
  absl::flat_hash_set<FeatureId> tried;
  for (const Ranked& entry : ranked) tried.insert(entry.feature);
  std::vector<Ranked> climbers(ranked.begin(), ranked.begin() + std::min(count, ranked.size()));
  while (!climbers.empty() && !ShouldStop(ranker.stop)) {
    std::vector<size_t> starts = {ranked.size()};
    for (const Ranked& climber : climbers) {
      for (const FeatureId neighbor : ranker.pool.Neighbors(climber.feature)) {
        if (tried.insert(neighbor).second) ranked.push_back({neighbor});
      }
      starts.push_back(ranked.size());
    }
    ranker.Rate(std::span(ranked).subspan(starts[0]));

    std::vector<Ranked> moved;
    for (size_t i = 0; i < climbers.size(); ++i) {
      const auto last = ranked.begin() + starts[i + 1];
      const auto best = std::min_element(ranked.begin() + starts[i], last);
      if (best != last && best->fit > climbers[i].fit) moved.push_back(*best);
    }
    climbers = std::move(moved);
  }
}

}  // namespace

std::optional<FeatureSplit> FindSplit(const FeaturePool& pool,
                                      std::span<const FeatureId> candidates,
                                      const WeightedSamples& samples, Criterion criterion,
                                      const SearchOptions& options, Random& random) {
  std::vector<Ranked> ranked;
  ranked.reserve(candidates.size());
  for (const FeatureId feature : candidates) ranked.push_back({feature});

  const WeightedSamples heavy = TrimLightest(samples, options.weight_trim_rate);
  if (options.screening_samples > 0 && heavy.size() > options.screening_samples) {
    const WeightedSamples few = Thin(heavy, options.screening_samples, random);
    Ranker{pool, few, criterion, options.stop}.Rate(ranked);
    KeepBest(ranked, options.finalists);
  }
  const Ranker ranker{pool, heavy, criterion, options.stop};
  ranker.Rate(ranked);
  KeepBest(ranked, options.finalists);
  Climb(ranker, options.climbers, ranked);
  KeepBest(ranked, kExactSplits);

  std::vector<Split> splits(ranked.size());
  ParallelFor(ranked.size(), [&](size_t i) {
    std::vector<uint8_t> scratch;
    const uint8_t* row = pool.Bins(ranked[i].feature, scratch);
    Histogram histogram;
    BuildHistograms({&row, 1}, samples, &histogram);
    if (options.smooth_categories && pool.kind() == BinKind::kCategorical) {
      const auto order = SmoothedOrder(pool, ranked[i].feature, histogram, samples);
      splits[i] = BestPrefixSplit(histogram, order, criterion);
    } else {
      splits[i] = BestSplit(histogram, pool.kind(), criterion);
    }
  });
  const auto best = std::ranges::max_element(splits, {}, &Split::gain);
  if (best == splits.end() || best->gain <= 0) return std::nullopt;
  return FeatureSplit{ranked[best - splits.begin()].feature, *best};
}

}  // namespace cascade
