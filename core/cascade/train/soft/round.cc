#include "cascade/train/soft/round.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "cascade/base/thread_pool.h"
#include "cascade/boost/booster.h"
#include "cascade/train/streams.h"
#include "cascade/train/survey.h"

namespace cascade {
namespace {

// Windows are rejected after each so many trees.
constexpr int kTreesPerStage = 4;

SampleMatrix ByValue(std::span<const Sample> positives, std::span<const Sample> negatives) {
  constexpr size_t kBlock = 128;
  const int values = static_cast<int>(positives[0].size());
  SampleMatrix matrix{positives.size() + negatives.size()};
  matrix.bytes = std::make_unique_for_overwrite<uint8_t[]>(matrix.samples * values);
  ParallelFor((matrix.samples + kBlock - 1) / kBlock, [&](size_t block) {
    const size_t first = block * kBlock;
    cv::Mat1b rows(static_cast<int>(std::min(kBlock, matrix.samples - first)), values);
    for (int row = 0; row < rows.rows; ++row) {
      const size_t i = first + row;
      std::ranges::copy(i < positives.size() ? positives[i] : negatives[i - positives.size()],
                        rows[row]);
    }
    cv::transpose(rows, cv::Mat1b(values, rows.rows, &matrix.bytes[first], matrix.samples));
  });
  return matrix;
}

BoostOptions OptionsFor(const TrainOptions& settings, int round, const StopCheck& stop) {
  BoostOptions options{
      .loss = settings.loss,
      .max_depth = *settings.max_depth,
      .shrinkage = *settings.soft.shrinkage,
      .search = {.stop = stop},
      .seed = Random({settings.seed, kStageStream, static_cast<uint64_t>(round)}).Next()};
  if (settings.soft.recipe == SoftRecipe::kPaper) {
    options.positive_share.reset();
  } else {
    options.search.weight_trim_rate = settings.weight_trim_rate;
    options.search.screening_samples = 1000;
    options.search.finalists = 8;
  }
  return options;
}

Tree ToModelTree(const BinTree& found, const SoftFamily& family, ModelSpec& spec) {
  Tree tree{.leaves = found.leaves};
  for (const BinNode& split : found.nodes) {
    Node& node = tree.nodes.emplace_back(
        family.AddSplit(split.feature, static_cast<int>(split.left_bins.count()), spec));
    node.left = split.left;
    node.right = split.right;
  }
  return tree;
}

// Of a few thousand scores at most, evenly spread.
double RoughQuantile(std::span<const double> scores, double share) {
  std::vector<double> some;
  for (size_t i = 0; i < scores.size(); i += 1 + scores.size() / 2048) some.push_back(scores[i]);
  return Quantile(std::move(some), share);
}

// An object has dozens of windows and needs only one, so a few positives are given up. A patch is
// dear. A channel tree is cheap, so its threshold leaves room for unseen objects, which do worse
// than those trained on.
double RejectionThreshold(std::span<const double> positives, const TrainOptions& settings) {
  const double step = *settings.soft.shrinkage;
  const double weak = RoughQuantile(positives, 0.01);
  if (settings.features == FeatureFamily::kPatches) return std::min(weak, -step);
  return std::clamp(weak - 2 * step, -10 * step, -7 * step);
}

// A finished channel model's threshold follows the mined negatives down, so that a doubtful object
// gets a low score instead of none. Few windows get that far, provided that it sinks more slowly
// than the scores of plain background.
double Lowered(double threshold, std::span<const double> negatives, int trees, double step) {
  return std::clamp(RoughQuantile(negatives, 2.0 / 3), threshold - step * trees / 26, threshold);
}

}  // namespace

RoundResult BoostRound(const SoftPlan& plan, const SoftFamily& family,
                       std::span<const Sample> positives, std::span<const Sample> negatives,
                       int trees, int round, const StopCheck& stop, ProgressMeter& meter) {
  const bool paper = plan.settings.soft.recipe == SoftRecipe::kPaper;
  const bool lowers =
      plan.settings.features == FeatureFamily::kChannels && round + 1 == plan.settings.stages;
  const SampleMatrix matrix = ByValue(positives, negatives);
  const BoostOptions options = OptionsFor(plan.settings, round, stop);
  const std::unique_ptr<FeaturePool> pool = family.NewPool(matrix, options.seed + 1);
  Booster booster(*pool, positives.size(), negatives.size(), options);
  const std::span<const double> positive_scores = booster.scores().first(positives.size());
  const std::span<const double> negative_scores = booster.scores().subspan(positives.size());
  const auto accepted = [](std::span<const double> scores) {
    return 1.0 * std::ranges::count_if(scores, [](double it) { return it >= 0; }) / scores.size();
  };

  RoundResult result{plan.blank};
  std::vector<Stage>& stages = result.spec.stages;
  for (int tries = 0; tries < trees && !ShouldStop(stop); ++tries) {
    const std::optional<BinTree> tree = booster.AddTree();
    if (!tree) continue;  // The next draw of features may do better.
    if (stages.empty() || (!paper && stages.back().trees.size() == kTreesPerStage))
      stages.emplace_back();
    stages.back().trees.push_back(ToModelTree(*tree, family, result.spec));
    if (!paper) {
      double threshold = RejectionThreshold(positive_scores, plan.settings);
      if (lowers) threshold = Lowered(threshold, negative_scores, tries, options.shrinkage);
      stages.back().threshold = static_cast<float>(threshold);
    }
    result.rates.push_back({accepted(positive_scores), accepted(negative_scores)});
    meter.Boosting(tries + 1, trees);
  }
  result.weak_positive =
      static_cast<float>(Quantile({positive_scores.begin(), positive_scores.end()}, 0.05));
  return result;
}

}  // namespace cascade
