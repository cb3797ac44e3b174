#include "cascade/train/stage_trainer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <optional>
#include <utility>

#include "cascade/boost/booster.h"
#include "cascade/train/sample_features.h"
#include "cascade/train/sample_integrals.h"
#include "cascade/train/stage_pool.h"
#include "cascade/train/streams.h"

namespace cascade {
namespace {

// One way to boost a stage.
struct Recipe {
  double positive_share = 0;
  double shrinkage = 0;
};

// Nearly all of a scan's time goes to the first stages, so each is boosted in all these ways and
// the cheapest is kept.
constexpr size_t kEarlyStages = 6;
constexpr std::array<Recipe, 4> kEarlyRecipes = {{{0.75, 1}, {0.9, 1}, {0.5, 1}, {0.82, 1}}};
// The later stages can afford more trees, and short steps lose fewer new objects. Whole steps are
// for a stage that would otherwise run out of trees.
constexpr std::array<Recipe, 2> kLateRecipes = {{{0.75, 0.3}, {0.75, 1}}};

// Smoothed LBP subsets cost trees too, which the very first stages spare if they have the samples.
bool Smooths(size_t stage, size_t positives) { return stage >= 4 || positives < 3000; }

// How many features a stage is offered. With the climb from the best of them, three times as many
// give no better cascade.
size_t PoolSize(const TrainOptions& settings) {
  return settings.features == FeatureFamily::kLbp ? 3000 : 6000;
}

SearchOptions SearchFor(const TrainOptions& settings, bool smooth, const StopCheck& stop) {
  // A subset of 256 codes takes more samples to judge than a threshold.
  const size_t screening_samples = settings.features == FeatureFamily::kLbp ? 2000 : 600;
  return {.weight_trim_rate = settings.weight_trim_rate,
          .screening_samples = screening_samples,
          .climbers = 8,
          .smooth_categories = smooth,
          .stop = stop};
}

// Sets a threshold that keeps `min_hit_rate` of the positives and as few negatives as it can.
RoundReport SetThreshold(std::span<const double> scores, size_t positives, double min_hit_rate,
                         Stage& stage) {
  std::vector<double> ranked(scores.begin(), scores.begin() + positives);
  const auto may_lose = static_cast<size_t>((1 - min_hit_rate) * ranked.size() + 1e-9);
  const auto weakest = ranked.begin() + std::min(may_lose, positives - 1);
  std::ranges::nth_element(ranked, weakest);
  // Going halfway down to the next negative lets no more of them pass, but more new objects.
  double next = -HUGE_VAL;
  for (const double score : scores.subspan(positives)) {
    if (score < *weakest) next = std::max(next, score);
  }
  stage.threshold = static_cast<float>(std::isinf(next) ? *weakest : (*weakest + next) / 2);
  // Past 128, a float is coarser than the allowance that PassMark makes.
  while (stage.PassMark() > *weakest) stage.threshold = std::nextafter(stage.threshold, -HUGE_VALF);

  const auto passing = [mark = stage.PassMark()](std::span<const double> some) {
    const auto count = std::ranges::count_if(some, [&](double score) { return score >= mark; });
    return static_cast<double>(count) / static_cast<double>(some.size());
  };
  return {passing(scores.first(positives)), passing(scores.subspan(positives))};
}

// A stage as one run of boosting made it.
struct Attempt {
  std::vector<BinTree> trees;
  std::vector<RoundReport> rounds;
  float threshold = 0;

  // Lower is better: first to meet the false-alarm rate, then to spend few trees on each halving of
  // the windows.
  std::pair<double, double> Cost(const TrainOptions& settings) const {
    const double rate = rounds.back().false_alarm_rate;
    return {std::max(rate, settings.max_false_alarm_rate),
            static_cast<double>(trees.size()) / -std::log2(std::max(rate, 1e-3))};
  }
};

Attempt Boost(Booster& booster, size_t positives, const TrainOptions& settings, int max_trees,
              const StopCheck& stop, const std::function<void(int trees)>& on_tree) {
  Attempt attempt;
  Stage stage;
  for (int trees = 1; trees <= max_trees; ++trees) {
    std::optional<BinTree> tree = booster.AddTree();
    if (!tree || ShouldStop(stop)) break;
    attempt.trees.push_back(*std::move(tree));
    attempt.rounds.push_back(
        SetThreshold(booster.scores(), positives, settings.min_hit_rate, stage));
    if (on_tree) on_tree(trees);
    if (attempt.rounds.back().false_alarm_rate <= settings.max_false_alarm_rate) break;
  }
  attempt.threshold = stage.threshold;
  return attempt;
}

size_t SampleCount(const TrainOptions& settings) {
  return *settings.positives + *settings.negatives;
}

}  // namespace

size_t StageTrainer::LeastBytes(const TrainOptions& settings) {
  return SampleFeatures::Bytes(settings.features, settings.haar_mode, *settings.window,
                               SampleCount(settings));
}

size_t StageTrainer::MostBytes(const TrainOptions& settings) {
  return LeastBytes(settings) + PoolSize(settings) * PaddedSamples(SampleCount(settings));
}

StageTrainer::StageTrainer(TrainOptions settings, size_t bytes)
    : settings_(std::move(settings)),
      space_(settings_.features, settings_.haar_mode, *settings_.window),
      bytes_(bytes),
      memory_(hwy::AllocateAligned<std::byte>(bytes)) {
  if (!memory_) throw std::bad_alloc();
}

std::vector<RoundReport> StageTrainer::AddStage(std::span<const ImageView> samples,
                                                size_t positives, ModelSpec& spec,
                                                const StopCheck& stop,
                                                const std::function<void(int trees)>& on_tree) {
  const size_t index = spec.stages.size();
  Random random({settings_.seed, kStageStream, index});
  const auto features =
      SampleFeatures::Create(settings_.features, settings_.haar_mode, samples, memory_.get());
  const bool early = index < kEarlyStages;
  std::optional<Attempt> best;
  for (const Recipe& recipe : early ? std::span<const Recipe>(kEarlyRecipes) : kLateRecipes) {
    const bool met = best && best->rounds.back().false_alarm_rate <= settings_.max_false_alarm_rate;
    if (met && !early) break;
    StagePool pool(space_, *features, samples.size(), space_.Sample(PoolSize(settings_), random),
                   std::span(memory_.get(), bytes_).subspan(LeastBytes(settings_)));
    Booster booster(pool, positives, samples.size() - positives,
                    {.loss = settings_.loss,
                     .max_depth = settings_.max_depth.value_or(1),
                     .shrinkage = recipe.shrinkage,
                     .positive_share = recipe.positive_share,
                     .search = SearchFor(settings_, Smooths(index, positives), stop),
                     .seed = random.Next()});
    int max_trees = settings_.max_weak_count;
    if (met) max_trees = std::min(max_trees, static_cast<int>(best->trees.size()) + 1);
    Attempt attempt = Boost(booster, positives, settings_, max_trees, stop, on_tree);
    if (ShouldStop(stop)) return {};
    if (attempt.rounds.empty() || attempt.rounds.back().false_alarm_rate == 1) continue;
    if (!best || attempt.Cost(settings_) < best->Cost(settings_)) best = std::move(attempt);
  }
  if (!best) return {};

  Stage& stage = spec.stages.emplace_back(Stage{.threshold = best->threshold});
  for (const BinTree& grown : best->trees) {
    Tree& tree = stage.trees.emplace_back(Tree{.leaves = grown.leaves});
    for (const BinNode& node : grown.nodes) {
      tree.nodes.push_back(features->Export(node, spec.features));
    }
  }
  return best->rounds;
}

}  // namespace cascade
