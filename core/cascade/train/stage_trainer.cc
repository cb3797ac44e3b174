#include "cascade/train/stage_trainer.h"

#include <algorithm>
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

// How many features a stage is offered.
size_t PoolSize(const TrainOptions& settings) {
  return settings.features == FeatureFamily::kLbp ? 3000 : 6000;
}

SearchOptions Search(const TrainOptions& settings, const StopCheck& stop) {
  return {.weight_trim_rate = settings.weight_trim_rate,
          .screening_samples = size_t(settings.features == FeatureFamily::kLbp ? 2000 : 600),
          .finalists = size_t(64),
          .climbers = size_t(8),
          .stop = stop};
}

// Sets the highest threshold that keeps `min_hit_rate` of the positives.
RoundReport SetThreshold(std::span<const double> scores, size_t positives, double min_hit_rate,
                         Stage& stage) {
  std::vector<double> ranked(scores.begin(), scores.begin() + positives);
  const auto may_lose = static_cast<size_t>((1 - min_hit_rate) * ranked.size() + 1e-9);
  const auto weakest = ranked.begin() + std::min(may_lose, positives - 1);
  std::ranges::nth_element(ranked, weakest);
  stage.threshold = static_cast<float>(*weakest);
  // Past 128, a float is coarser than the allowance that PassMark makes.
  while (stage.PassMark() > *weakest) stage.threshold = std::nextafter(stage.threshold, -HUGE_VALF);

  const auto passing = [mark = stage.PassMark()](std::span<const double> some) {
    const auto count = std::ranges::count_if(some, [&](double score) { return score >= mark; });
    return static_cast<double>(count) / static_cast<double>(some.size());
  };
  return {passing(scores.first(positives)), passing(scores.subspan(positives))};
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
  Random random({settings_.seed, kStageStream, spec.stages.size()});
  const auto features =
      SampleFeatures::Create(settings_.features, settings_.haar_mode, samples, memory_.get());
  StagePool pool(space_, *features, samples.size(), space_.Sample(PoolSize(settings_), random),
                 std::span(memory_.get(), bytes_).subspan(LeastBytes(settings_)));
  Booster booster(pool, positives, samples.size() - positives,
                  {.loss = settings_.loss,
                   .max_depth = settings_.max_depth,
                   .balance_classes = bool(true),
                   .search = Search(settings_, stop),
                   .seed = random.Next()});

  Stage stage;
  Features used = spec.features;
  std::vector<RoundReport> rounds;
  do {
    const std::optional<BinTree> grown = booster.AddTree();
    if (ShouldStop(stop)) return {};
    if (!grown) break;
    Tree& tree = stage.trees.emplace_back(Tree{.leaves = grown->leaves});
    for (const BinNode& node : grown->nodes) tree.nodes.push_back(features->Export(node, used));
    rounds.push_back(SetThreshold(booster.scores(), positives, settings_.min_hit_rate, stage));
    if (on_tree) on_tree(static_cast<int>(rounds.size()));
  } while (rounds.back().false_alarm_rate > settings_.max_false_alarm_rate &&
           std::ssize(rounds) < settings_.max_weak_count);

  if (rounds.empty() || rounds.back().false_alarm_rate == 1) return {};
  spec.features = std::move(used);
  spec.stages.push_back(std::move(stage));
  return rounds;
}

}  // namespace cascade
