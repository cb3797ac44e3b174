#include "cascade/train/train.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/checkpoint.h"
#include "cascade/train/holdout.h"
#include "cascade/train/miner.h"
#include "cascade/train/plan.h"
#include "cascade/train/positives.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/refill.h"
#include "cascade/train/soft/train_soft.h"
#include "cascade/train/stage_trainer.h"
#include "cascade/train/verdict.h"
#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// One run of training, from the loading of its positives to its last stage.
class Job {
 public:
  Job(const Dataset& dataset, const ItemReader& read, const Plan& plan, const TrainHooks& hooks)
      : plan_(plan),
        settings_(plan.settings),
        hooks_(hooks),
        fingerprint_(JobFingerprint(dataset, settings_)),
        meter_(hooks.on_progress),
        pictures_(dataset, read, plan, {}, hooks.stop),
        miner_(pictures_, *settings_.window, settings_.seed),
        trainer_(settings_, plan.stage_bytes),
        stock_(*settings_.window),
        spec_{.window = *settings_.window, .label = settings_.label},
        report_{.settings = settings_,
                .examples = static_cast<int>(plan.examples),
                .backgrounds = static_cast<int>(pictures_.photos().size()),
                .warnings = plan.warnings} {
    if (settings_.features == FeatureFamily::kLbp) spec_.features = std::vector<LbpFeature>();
  }

  absl::StatusOr<TrainResult> Run(std::string_view checkpoint) {
    absl::StatusOr<Ending> ending = TrainStages(checkpoint);
    if (!ending.ok() && ShouldStop(hooks_.stop)) ending = Stopped(report_);
    CASCADE_RETURN_IF_ERROR(ending.status());
    TrainResult result;
    if (!spec_.stages.empty()) {
      CASCADE_ASSIGN_OR_RETURN(result.model, Model::Create(spec_));
    } else if (ending->reason != StopReason::kStopped) {
      // The warnings may name the cause, such as files that could not be decoded.
      report_.warnings.insert(report_.warnings.begin(), ending->message);
      return absl::InvalidArgumentError("no stage could be trained. " +
                                        absl::StrJoin(report_.warnings, " "));
    }
    Conclude(*std::move(ending), report_);
    result.report = std::move(report_);
    return result;
  }

 private:
  absl::StatusOr<Ending> TrainStages(std::string_view checkpoint) {
    if (!checkpoint.empty()) CASCADE_RETURN_IF_ERROR(Resume(checkpoint));
    CASCADE_ASSIGN_OR_RETURN(stock_, MakePositives(plan_, pictures_, meter_, report_.warnings));
    pictures_.AddWarnings(report_.warnings);
    if (hooks_.on_report) CASCADE_RETURN_IF_ERROR(hooks_.on_report(report_, checkpoint));

    CASCADE_ASSIGN_OR_RETURN(const Model start, Model::Create(spec_));
    Scanner scanner(start);
    while (std::ssize(spec_.stages) < *settings_.stages) {
      CASCADE_ASSIGN_OR_RETURN(const std::optional<Ending> ending, AddStage(scanner));
      if (ending) return *ending;
      if (!hooks_.on_report) continue;
      CASCADE_RETURN_IF_ERROR(
          hooks_.on_report(report_, WriteCheckpoint({fingerprint_, scanner.model(), report_.stages,
                                                     report_.warnings, miner_.state()})));
    }
    return AllStagesDone(report_);
  }

  absl::Status Resume(std::string_view bytes) {
    CASCADE_ASSIGN_OR_RETURN(Checkpoint checkpoint, ReadCheckpoint(bytes));
    if (checkpoint.job != fingerprint_) {
      return absl::FailedPreconditionError(
          "the checkpoint belongs to a job with other options or other data");
    }
    spec_ = checkpoint.model.spec();
    report_.stages = std::move(checkpoint.stages);
    report_.warnings = std::move(checkpoint.warnings);
    return miner_.Restore(std::move(checkpoint.miner));
  }

  // Refills the samples, boosts a stage and gives `scanner` the longer model; or says why not.
  absl::StatusOr<std::optional<Ending>> AddStage(Scanner& scanner) {
    meter_.BeginStage(static_cast<int>(spec_.stages.size()));
    PositiveRefill positives = RefillPositives(scanner, stock_, *settings_.positives);
    const size_t kept = positives.kept.size();
    if (kept == 0) return NoPositives(stock_.size());
    const size_t at_first = report_.stages.empty() ? kept : report_.stages[0].positives_kept;
    const size_t quota = NegativeQuota(*settings_.negatives, at_first, kept);

    const auto on_mining = [&](const MiningTally& so_far) {
      meter_.Mining(miner_.negatives().size(), quota, so_far.scanned);
    };
    CASCADE_ASSIGN_OR_RETURN(
        const MiningTally tally,
        miner_.Refill(scanner, quota, LeastAcceptanceRatio(report_), hooks_.stop, on_mining));
    pictures_.AddWarnings(report_.warnings);
    StageReport stage = {.positives_kept = static_cast<int>(kept),
                         .positives_consumed = static_cast<int>(positives.consumed),
                         .negatives = static_cast<int>(miner_.negatives().size()),
                         .windows_scanned = tally.scanned,
                         .acceptance_ratio = tally.acceptance_ratio};
    if (auto ending = JudgeRefill(stage, quota, miner_.state().exhausted, report_)) return ending;

    std::vector<ImageView> samples = std::move(positives.kept);
    std::ranges::copy(miner_.negatives().Views(), std::back_inserter(samples));
    stage.rounds = trainer_.AddStage(samples, kept, spec_, hooks_.stop, [&](int trees) {
      meter_.Boosting(trees, settings_.max_weak_count);
    });
    if (stage.rounds.empty()) {
      return ShouldStop(hooks_.stop) ? Stopped(report_) : NoProgress(report_);
    }
    CASCADE_ASSIGN_OR_RETURN(const Model model, Model::Create(spec_));
    scanner = Scanner(model);
    miner_.DropRejected(scanner);

    report_.stages.push_back(std::move(stage));
    JudgeStage(report_);
    const Outlook outlook = LookAhead(report_, miner_.WindowsOnOffer());
    report_.stages.back().seconds = meter_.EndStage(outlook.stages_left, outlook.growth);
    return std::nullopt;
  }

  const Plan& plan_;
  const TrainOptions& settings_;
  const TrainHooks& hooks_;
  uint64_t fingerprint_;
  ProgressMeter meter_;
  Pictures pictures_;
  Miner miner_;
  StageTrainer trainer_;
  WindowSet stock_;
  ModelSpec spec_;
  TrainReport report_;
};

}  // namespace

absl::Status CheckTraining(const Dataset& dataset, const TrainOptions& options) {
  CASCADE_RETURN_IF_ERROR(ValidateTrainOptions(options));
  bool has_examples = false;
  bool has_photos = false;
  std::set<std::string> other_labels;
  for (const Item& item : dataset.items) {
    (item.kind == ItemKind::kPhoto ? has_photos : has_examples) = true;
    for (const Object& object : item.objects) {
      has_examples |= IsExample(object, options.label);
      if (!object.ignored && other_labels.size() < 10) other_labels.insert(object.label);
    }
  }
  if (!has_examples && !other_labels.empty()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("no object has the label \"%s\"; the data has \"%s\"", options.label,
                        absl::StrJoin(other_labels, "\", \"")));
  }
  if (!has_examples) {
    return absl::InvalidArgumentError(
        "the data has no examples; add photos with boxes, crops or a .vec file");
  }
  if (!has_photos) {
    return absl::InvalidArgumentError(
        "the data has no backgrounds; add photos that do not show the object as negatives");
  }
  return absl::OkStatus();
}

absl::StatusOr<TrainResult> Train(const Dataset& dataset, const ItemReader& read,
                                  const TrainOptions& options, const TrainHooks& hooks,
                                  std::string_view checkpoint) {
  CASCADE_RETURN_IF_ERROR(CheckTraining(dataset, options));
  if (IsSoft(options.features)) return TrainSoftCascade(dataset, read, options, hooks, checkpoint);
  const auto train = [&](const Dataset& part, const ItemReader& read_part,
                         const TrainOptions& settings, bool trial) -> absl::StatusOr<TrainResult> {
    CASCADE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(part, read_part, settings));
    if (trial) return Job(part, read_part, plan, {hooks.stop}).Run({});
    return Job(part, read_part, plan, hooks).Run(checkpoint);
  };
  return TrainAndMeasure(dataset, read, options, hooks, train);
}

absl::StatusOr<Model> ModelOfCheckpoint(std::string_view checkpoint) {
  CASCADE_ASSIGN_OR_RETURN(Checkpoint read, ReadCheckpoint(checkpoint));
  return std::move(read.model);
}

}  // namespace cascade
