#include "cascade/boost/booster.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cascade {
namespace {

constexpr double kMaxLogitResponse = 4;
constexpr double kSmoothing = 1e-4;

// Half the log of the ratio of the weight with response +1 to that with -1.
double HalfLogOdds(Moments samples, Moments total) {
  const double weight = samples.weight + 2 * kSmoothing * total.weight;
  return std::log((weight + samples.sum) / (weight - samples.sum)) / 2;
}

std::vector<double> FitLeaves(Loss loss, const std::vector<WeightedSamples>& leaves) {
  std::vector<Moments> totals;
  Moments votes;  // Of all samples, with the response +1 where the leaf's majority is right.
  for (const WeightedSamples& leaf : leaves) {
    totals.push_back(leaf.Total());
    votes += {totals.back().weight, std::abs(totals.back().sum)};
  }
  std::vector<double> values;
  for (const Moments leaf : totals) {
    const double mean = static_cast<double>(leaf.sum) / leaf.weight;
    switch (loss) {
      case Loss::kDiscrete:
        values.push_back(std::copysign(HalfLogOdds(votes, votes), mean));
        break;
      case Loss::kReal:
        values.push_back(HalfLogOdds(leaf, votes));
        break;
      case Loss::kLogit:
        values.push_back(mean / 2);
        break;
      case Loss::kGentle:
        values.push_back(mean);
        break;
    }
  }
  return values;
}

}  // namespace

Booster::Booster(FeaturePool& pool, size_t positives, size_t negatives, BoostOptions options)
    : pool_(pool),
      positives_(positives),
      options_(std::move(options)),
      random_({options_.seed}),
      scores_(positives + negatives) {}

WeightedSamples Booster::Weigh() const {
  const size_t count = scores_.size();
  const auto label = [&](size_t i) { return i < positives_ ? 1.0 : -1.0; };
  const double by_count = static_cast<double>(positives_) / static_cast<double>(count);
  const double share = options_.positive_share.value_or(by_count);
  const double positive_prior = share / by_count * (1 - by_count) / (1 - share);
  // Weights are relative to the worst sample's, so that they neither overflow nor all vanish.
  double worst = HUGE_VAL;
  for (size_t i = 0; i < count; ++i) worst = std::min(worst, label(i) * scores_[i]);

  std::vector<double> weights(count);
  std::vector<double> responses(count);
  double total = 0;
  for (size_t i = 0; i < count; ++i) {
    const double margin = label(i) * scores_[i];
    double response = 1;
    if (options_.loss == Loss::kLogit) {
      const double odds_against = std::exp(-2 * std::clamp(margin, -30.0, 30.0));
      weights[i] = odds_against / ((1 + odds_against) * (1 + odds_against));
      response = std::min(1 + odds_against, kMaxLogitResponse);
    } else {
      weights[i] = std::exp(worst - margin);
    }
    if (i < positives_) weights[i] *= positive_prior;
    responses[i] = label(i) * response;
    total += weights[i];
  }

  const double scale =
      kTotalWeight / total / (options_.loss == Loss::kLogit ? kMaxLogitResponse : 1);
  WeightedSamples samples{std::vector<uint32_t>(count), std::vector<Moments>(count)};
  for (size_t i = 0; i < count; ++i) {
    // Rounded up, so that every sample counts.
    const int32_t weight = static_cast<int32_t>(weights[i] * scale) + 1;
    samples.indices[i] = i;
    samples.moments[i] = {weight, static_cast<int32_t>(weight * responses[i])};
  }
  return samples;
}

std::optional<BinTree> Booster::AddTree() {
  const Criterion criterion =
      options_.loss == Loss::kDiscrete ? Criterion::kMisclassification : Criterion::kSquaredError;
  Partition partition =
      GrowTree(pool_, Weigh(), options_.max_depth, criterion, options_.search, random_);
  if (partition.nodes.empty()) return std::nullopt;

  BinTree tree{std::move(partition.nodes)};
  const std::vector<double> values = FitLeaves(options_.loss, partition.leaves);
  for (size_t leaf = 0; leaf < values.size(); ++leaf) {
    tree.leaves.push_back(static_cast<float>(values[leaf] * options_.shrinkage));
    for (const uint32_t index : partition.leaves[leaf].indices) scores_[index] += tree.leaves[leaf];
  }
  return tree;
}

}  // namespace cascade
