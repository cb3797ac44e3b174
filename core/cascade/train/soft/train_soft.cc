#include "cascade/train/soft/train_soft.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/train/checkpoint.h"
#include "cascade/train/soft/examples.h"
#include "cascade/train/soft/mining.h"
#include "cascade/train/soft/paper_recipe.h"
#include "cascade/train/soft/round.h"
#include "cascade/train/verdict.h"
#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// The first models make mistakes everywhere, so few photos give enough of them. Only the last round
// mines all.
size_t MostPhotos(int round, int rounds_left) {
  if (round > 0 && rounds_left == 0) return SIZE_MAX;
  return round == 1 ? 48 : 400;
}

// The held-back data is little, and measured the model before this one. This one's weakest
// positives are a steadier guide, so they count double.
float DefaultThreshold(std::optional<float> measured, float weak_positive) {
  if (!measured) return weak_positive / 3;
  return std::min((*measured + 2 * 0.75F * weak_positive) / 3, *measured + 1);
}

// Rounds of boosting from scratch, each on what the model before got wrong. The last is as large as
// the one before and takes in the data that was held back, so one pass over that data both mines it
// and measures a model whose scores are like the final one's.
class SoftJob {
 public:
  SoftJob(const Dataset& dataset, const ItemReader& read, const SoftPlan& plan,
          const TrainHooks& hooks)
      : plan_(plan),
        settings_(plan.settings),
        hooks_(hooks),
        fingerprint_(JobFingerprint(dataset, settings_)),
        pictures_(dataset, read, plan, {.octaves = true, .colour = plan.colour}, hooks.stop),
        meter_(hooks.on_progress),
        result_{.report = {.settings = settings_,
                           .examples = static_cast<int>(plan.examples),
                           .backgrounds = static_cast<int>(pictures_.photos().size()),
                           .warnings = plan.warnings}} {}

  absl::StatusOr<TrainResult> Run(std::string_view checkpoint) && {
    if (!Resume(checkpoint)) checkpoint = {};
    if (hooks_.on_report) CASCADE_RETURN_IF_ERROR(hooks_.on_report(report(), checkpoint));
    const absl::Status status = TrainRounds();
    const bool stopped = !status.ok() && ShouldStop(hooks_.stop);
    if (!stopped) CASCADE_RETURN_IF_ERROR(status);
    Conclude(stopped ? Stopped(report()) : AllStagesDone(report()), report());
    return std::move(result_);
  }

 private:
  TrainReport& report() { return result_.report; }

  // A checkpoint does not hold the figures of the last round, so a job cannot go on from there.
  bool Resume(std::string_view bytes) {
    absl::StatusOr<Checkpoint> checkpoint = ReadCheckpoint(bytes);
    if (!checkpoint.ok() || checkpoint->job != fingerprint_ ||
        std::ssize(checkpoint->stages) >= *settings_.stages) {
      return false;
    }
    result_.model = checkpoint->model;
    report().stages = std::move(checkpoint->stages);
    report().warnings = std::move(checkpoint->warnings);
    resumed_negatives_ = std::move(checkpoint->negatives);
    return true;
  }

  absl::Status TrainRounds() {
    if (settings_.features == FeatureFamily::kChannels) {
      return TrainWithMining(*MakeChannelFamily(plan_.blank.window, plan_.colour));
    }
    CASCADE_ASSIGN_OR_RETURN(const auto family, PatchFamily::Create(plan_, pictures_));
    if (settings_.soft.recipe != SoftRecipe::kPaper) return TrainWithMining(*family);

    meter_.BeginStage(0);
    CASCADE_ASSIGN_OR_RETURN(
        const PaperSamples samples,
        MakePaperSamples(plan_, *family, pictures_, meter_, report().warnings));
    CASCADE_RETURN_IF_ERROR(Boost(*family, samples.positives, samples.negatives,
                                  *settings_.soft.trees,
                                  {.windows_scanned = samples.windows, .acceptance_ratio = 1}));
    return Announce({});
  }

  absl::Status TrainWithMining(const SoftFamily& family) {
    CASCADE_ASSIGN_OR_RETURN(
        const Positives positives,
        MakeSoftPositives(plan_, family, pictures_, meter_, report().warnings));
    SoftMiner miner(plan_, family, pictures_, meter_);
    CASCADE_RETURN_IF_ERROR(miner.Restore(std::move(resumed_negatives_)));
    const int rounds = *settings_.stages;
    for (auto round = static_cast<int>(report().stages.size()); round < rounds; ++round) {
      meter_.BeginStage(round);
      const int left = rounds - 1 - round;
      const SoftMiner::Request request{.quota = static_cast<size_t>(*settings_.negatives + 1) / 2,
                                       .max_photos = MostPhotos(round, left),
                                       .with_held_back = left == 0};
      CASCADE_ASSIGN_OR_RETURN(Harvest harvest, round == 0 ? miner.DrawAtRandom(request)
                                                           : miner.Mine(*result_.model, request));
      report().held_back = std::move(harvest.held_back);
      threshold_ = harvest.threshold;

      const int trees =
          std::max(*settings_.soft.trees >> std::min(2 * std::max(left - 1, 0), 5), 1);
      const size_t count = left == 0 ? positives.samples.size() : positives.not_held_back;
      CASCADE_RETURN_IF_ERROR(Boost(family, std::span(positives.samples).first(count),
                                    miner.negatives(), trees,
                                    {.windows_scanned = harvest.windows,
                                     .acceptance_ratio = 1.0 * harvest.false_alarms /
                                                         std::max<int64_t>(harvest.windows, 1)}));
      CASCADE_RETURN_IF_ERROR(Announce(miner.origins()));
    }
    return absl::OkStatus();
  }

  // Makes the next model.
  absl::Status Boost(const SoftFamily& family, std::span<const Sample> positives,
                     std::span<const Sample> negatives, int trees, StageReport stage) {
    pictures_.AddWarnings(report().warnings);
    if (positives.empty()) return Failure("no example could be used");
    if (negatives.empty()) {
      return Failure("the photos have no background that is clear of objects and large enough");
    }
    const int round = static_cast<int>(report().stages.size());
    RoundResult boosted =
        BoostRound(plan_, family, positives, negatives, trees, round, hooks_.stop, meter_);
    if (ShouldStop(hooks_.stop)) return absl::CancelledError("training was stopped");
    if (boosted.rates.empty()) return Failure("no feature tells the examples from the backgrounds");
    if (settings_.soft.recipe != SoftRecipe::kPaper) {
      boosted.spec.min_score = DefaultThreshold(threshold_, boosted.weak_positive);
    }
    CASCADE_ASSIGN_OR_RETURN(result_.model, Model::Create(std::move(boosted.spec)));

    stage.positives_kept = stage.positives_consumed = static_cast<int>(positives.size());
    stage.negatives = static_cast<int>(negatives.size());
    stage.rounds = std::move(boosted.rates);
    stage.seconds = meter_.EndStage(*settings_.stages - 1 - round, 1);
    report().stages.push_back(std::move(stage));
    return absl::OkStatus();
  }

  absl::Status Announce(const std::vector<HitOrigin>& negatives) {
    if (!hooks_.on_report) return absl::OkStatus();
    return hooks_.on_report(
        report(),
        WriteCheckpoint(
            {fingerprint_, *result_.model, report().stages, report().warnings, {}, negatives}));
  }

  absl::Status Failure(const char* cause) {
    return absl::InvalidArgumentError(absl::StrFormat("no model could be trained: %s. %s", cause,
                                                      absl::StrJoin(report().warnings, " ")));
  }

  const SoftPlan& plan_;
  const TrainOptions& settings_;
  const TrainHooks& hooks_;
  const uint64_t fingerprint_;
  Pictures pictures_;
  ProgressMeter meter_;
  std::vector<HitOrigin> resumed_negatives_;
  std::optional<float> threshold_;
  TrainResult result_;
};

}  // namespace

absl::StatusOr<TrainResult> TrainSoftCascade(const Dataset& dataset, const ItemReader& read,
                                             const TrainOptions& options, const TrainHooks& hooks,
                                             std::string_view checkpoint) {
  CASCADE_ASSIGN_OR_RETURN(const SoftPlan plan, MakeSoftPlan(dataset, read, options));
  return SoftJob(dataset, read, plan, hooks).Run(checkpoint);
}

}  // namespace cascade
