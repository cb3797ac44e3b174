#include "cascade/train/verdict.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/str_format.h>

#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// A stage is not trained on less than this share of its quota of negatives.
constexpr double kLeastNegatives = 0.02;
// A scan of one small photo tries so many windows.
constexpr double kWindowsInAPhoto = 500'000;

std::string Stages(const TrainReport& report) {
  const size_t count = report.stages.size();
  return absl::StrFormat("%d stage%s", count, count == 1 ? "" : "s");
}

double TargetRatio(const TrainReport& report) {
  // A Haar model drops flat windows before its first stage, which is no merit of the stages.
  const double at_first = report.stages.empty() ? 0 : report.stages[0].acceptance_ratio;
  return at_first * std::pow(report.settings.max_false_alarm_rate, *report.settings.stages);
}

}  // namespace

Ending AllStagesDone(const TrainReport& report) {
  return {StopReason::kStagesDone, absl::StrFormat("Trained %s, as asked.", Stages(report))};
}

Ending Stopped(const TrainReport& report) {
  return {StopReason::kStopped, absl::StrFormat("Stopped on request after %s.", Stages(report))};
}

Ending NoProgress(const TrainReport& report) {
  return {StopReason::kNoProgress,
          absl::StrFormat("Stage %d could not reject a negative and keep the hit rate. Check that "
                          "the backgrounds do not show the object, or allow more trees.",
                          report.stages.size())};
}

Ending NoPositives(size_t stock) {
  return {StopReason::kNoProgress,
          stock == 0 ? "None of the examples can be used."
                     : "None of the positives has the contrast that Haar features need, a standard "
                       "deviation above 10 grey levels; use LBP features."};
}

double LeastAcceptanceRatio(const TrainReport& report) {
  if (report.stages.empty()) return 0;
  return std::max(TargetRatio(report), report.settings.acceptance_ratio_break);
}

std::optional<Ending> JudgeRefill(const StageReport& next, size_t quota, bool exhausted,
                                  TrainReport& report) {
  const TrainOptions& settings = report.settings;
  const bool first = report.stages.empty();
  if (first && next.negatives == 0) {
    return Ending{StopReason::kBackgroundsExhausted,
                  absl::StrFormat("The backgrounds have no usable window of %dx%d: they are too "
                                  "small, too flat, or filled by the objects.",
                                  settings.window->width, settings.window->height)};
  }
  if (!first && exhausted && next.negatives < std::max(kLeastNegatives * quota, 1.0)) {
    return Ending{
        StopReason::kBackgroundsExhausted,
        absl::StrFormat("The backgrounds ran out after %s, with %d of their windows still passing. "
                        "The model is usable; more backgrounds would cut its false alarms further.",
                        Stages(report), next.negatives)};
  }
  if (!first && next.acceptance_ratio <= LeastAcceptanceRatio(report)) {
    const bool by_break = settings.acceptance_ratio_break > TargetRatio(report);
    return Ending{
        by_break ? StopReason::kAcceptanceRatioBreak : StopReason::kFalseAlarmReached,
        absl::StrFormat("After %s the acceptance ratio is %.3g, which meets the %s of %.3g.",
                        Stages(report), next.acceptance_ratio,
                        by_break ? "break value" : "false-alarm target",
                        LeastAcceptanceRatio(report))};
  }

  if (std::cmp_less(next.negatives, quota)) {
    Warn(report.warnings,
         "The backgrounds ran out of windows that pass, so the last stages have fewer negatives.");
  }
  if (first && next.positives_kept < *settings.positives) {
    Warn(report.warnings, absl::StrFormat("%d of the %d positives a stage can be used.",
                                          next.positives_kept, *settings.positives));
  } else if (!first && next.positives_kept < report.stages[0].positives_kept) {
    Warn(report.warnings,
         "No positives are left to replace those that stages reject, so later stages use all that "
         "survive, and fewer negatives in proportion.");
  }
  return std::nullopt;
}

void JudgeStage(TrainReport& report) {
  const std::vector<RoundReport>& rounds = report.stages.back().rounds;
  if (rounds.back().false_alarm_rate <= report.settings.max_false_alarm_rate) return;
  Warn(report.warnings,
       absl::StrFormat("Stage %d ended at %d trees with a false-alarm rate of %.3g, above the %g "
                       "asked for.",
                       report.stages.size() - 1, rounds.size(), rounds.back().false_alarm_rate,
                       report.settings.max_false_alarm_rate));
}

void Conclude(Ending ending, TrainReport& report) {
  report.stop_reason = ending.reason;
  report.stop_message = std::move(ending.message);
  if (ending.reason != StopReason::kFalseAlarmReached &&
      ending.reason != StopReason::kBackgroundsExhausted) {
    return;
  }
  size_t trees = 0;
  for (const StageReport& stage : report.stages) trees += stage.rounds.size();
  const double last_ratio = report.stages.back().acceptance_ratio;
  if (trees <= 10 && std::ssize(report.stages) * 2 <= *report.settings.stages) {
    Warn(report.warnings,
         absl::StrFormat("The data was too easy for this result to mean much: it took only %s to "
                         "tell the examples from the backgrounds. Add backgrounds like the scenes "
                         "that the model will see, and more varied examples.",
                         Stages(report)));
  } else if (ending.reason == StopReason::kBackgroundsExhausted &&
             last_ratio * kWindowsInAPhoto > 100) {
    Warn(report.warnings,
         "The backgrounds were too few to show how the model does on whole photos; expect false "
         "alarms until it is trained with more.");
  }
}

Outlook LookAhead(const TrainReport& report, double windows) {
  const std::vector<StageReport>& stages = report.stages;
  const StageReport& latest = stages.back();
  const double pass_rate = stages.size() == 1
                               ? report.settings.max_false_alarm_rate
                               : std::pow(latest.acceptance_ratio / stages[0].acceptance_ratio,
                                          1.0 / static_cast<double>(stages.size() - 1));
  const auto lately = static_cast<double>(std::max<int64_t>(latest.windows_scanned, 1));
  int stages_left = 0;
  double to_scan = 0;
  for (double ratio = latest.acceptance_ratio * pass_rate;
       std::ssize(stages) + stages_left < *report.settings.stages; ratio *= pass_rate) {
    const double needed = std::max(latest.negatives * (1 - pass_rate) / ratio, lately);
    to_scan += std::min(needed, windows);
    if (needed >= windows) windows = 0;
    ++stages_left;
    // It takes a refill to learn that the target is met.
    if (ratio <= LeastAcceptanceRatio(report)) break;
  }
  return {stages_left, to_scan / lately / std::max(stages_left, 1)};
}

}  // namespace cascade
