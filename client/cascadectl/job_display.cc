#include "cascadectl/job_display.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascadectl/evaluation_display.h"
#include "cascadectl/output.h"

namespace cascade::cli {
namespace {

constexpr char kStageHeader[] =
    "stage  positives  consumed  negatives  acceptance  trees  hit rate  false alarms  seconds";

std::string StageRow(const v1::TrainingReport& report, int index) {
  const v1::StageReport& stage = report.stages(index);
  const v1::RoundReport rates =
      stage.rounds().empty() ? v1::RoundReport() : *stage.rounds().rbegin();
  return absl::StrFormat("%5d  %9d  %8d  %9d  %10.3g  %5d  %8.4f  %12.4f  %7.2f", index,
                         stage.positives_kept(), stage.positives_consumed(), stage.negatives(),
                         stage.acceptance_ratio(), stage.rounds_size(), rates.hit_rate(),
                         rates.false_alarm_rate(), stage.seconds());
}

std::string DescribeSettings(const v1::TrainingReport& report) {
  const v1::TrainingOptions& settings = report.settings();
  std::string text = absl::StrFormat(
      "%d examples, %d backgrounds; %s features, window %dx%d, up to %d stages", report.examples(),
      report.backgrounds(),
      absl::StripPrefix(v1::FeatureFamily_Name(settings.features()), "FEATURE_FAMILY_"),
      settings.window().width(), settings.window().height(), settings.stages());
  if (settings.soft().has_trees()) {
    absl::StrAppendFormat(&text, "; %d trees of depth %d, objects from %dx%d, mirrored: %s",
                          settings.soft().trees(), settings.max_depth(),
                          settings.soft().min_size().width(), settings.soft().min_size().height(),
                          settings.mirror() ? "yes" : "no");
  }
  return text;
}

std::string DescribeHeldBack(const v1::EvaluationFigures& figures) {
  return absl::StrFormat(
      "On the %d pictures held back, with %d objects: AP %.3f, equal-error recall %.3f; at the "
      "best "
      "F1, precision %.3f and recall %.3f, with %.2f false alarms an image.",
      figures.images(), figures.objects(), figures.average_precision(),
      figures.equal_error_recall(), figures.best_f1().precision(), figures.best_f1().recall(),
      figures.best_f1().false_alarms_per_image());
}

double RunSeconds(const v1::Job& job) {
  return job.end_time().seconds() - job.start_time().seconds() +
         (job.end_time().nanos() - job.start_time().nanos()) / 1e9;
}

// Prints what is new in a report that only grows.
class ReportPrinter {
 public:
  explicit ReportPrinter(void (*print)(std::string_view)) : print_(print) {}

  void Update(const v1::TrainingReport& report) {
    if (report.has_settings() && !std::exchange(told_settings_, true)) {
      print_(DescribeSettings(report));
    }
    for (; stages_ < report.stages_size(); ++stages_) {
      if (stages_ == 0) print_(kStageHeader);
      print_(StageRow(report, stages_));
    }
    for (; warnings_ < report.warnings_size(); ++warnings_) {
      print_("warning: " + report.warnings(warnings_));
    }
    if (report.stop_message().empty()) return;
    print_(report.stop_message());
    if (report.has_held_back()) print_(DescribeHeldBack(report.held_back()));
  }

 private:
  void (*print_)(std::string_view);
  bool told_settings_ = false;
  int stages_ = 0;
  int warnings_ = 0;
};

}  // namespace

std::string StateName(const v1::Job& job) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(job.state()), "JOB_STATE_"));
}

std::string DescribeProgress(const v1::Job& job) {
  if (job.state() == v1::JOB_STATE_QUEUED) return "Waiting for earlier jobs";
  const v1::TrainingProgress& now = job.progress();
  std::string text;
  switch (now.phase()) {
    case v1::TRAINING_PHASE_LOADING:
      text = absl::StrFormat("Reading: %d of %d files", now.done(), now.total());
      break;
    case v1::TRAINING_PHASE_MINING:
      text = absl::StrFormat("Stage %d: %d of %d negatives, %.1f million windows a second",
                             now.stage(), now.done(), now.total(), now.windows_per_second() / 1e6);
      break;
    case v1::TRAINING_PHASE_BOOSTING:
      text = absl::StrFormat("Stage %d: %d trees", now.stage(), now.done());
      break;
    case v1::TRAINING_PHASE_EVALUATING:
      text = absl::StrFormat("Evaluating: %d of %d photos", now.done(), now.total());
      break;
    default:
      return "Starting";
  }
  if (now.has_seconds_left()) text += ", about " + FormatSeconds(now.seconds_left()) + " left";
  return text;
}

void PrintJob(const v1::Job& job) {
  const bool ran = job.has_start_time() && job.has_end_time();
  Table table = {{"job", job.name()},
                 {"state", StateName(job)},
                 {"progress", job.has_end_time() ? "" : DescribeProgress(job)},
                 {job.has_evaluation() ? "evaluates" : "model",
                  job.result().empty() ? job.model() : job.result()},
                 {"dataset", job.dataset()},
                 {"created", FormatTime(job.create_time())},
                 {"took", ran ? FormatSeconds(RunSeconds(job)) : ""},
                 {"attempts", job.attempts() > 1 ? absl::StrCat(job.attempts()) : ""},
                 {"error", job.error()}};
  std::erase_if(table, [](const auto& row) { return row[1].empty(); });
  PrintTable(table);
  ReportPrinter(Print).Update(job.report());
  if (job.evaluation_report().has_figures()) PrintEvaluations({&job, 1});
}

absl::Status FollowJob(const client::Client& client, const std::string& job, bool json) {
  ReportPrinter printer(Note);
  ProgressLine line;
  const auto show = [&](const v1::Job& now) {
    printer.Update(now.report());
    if (!now.has_end_time()) line.Show(DescribeProgress(now));
  };
  CASCADE_ASSIGN_OR_RETURN(const v1::Job ended, client::AwaitJob(client, job, show));
  if (json) PrintJson(ended);
  CASCADE_RETURN_IF_ERROR(client::JobOutcome(ended));
  if (ended.has_evaluation()) {
    if (!json) PrintEvaluations({&ended, 1});
    return absl::OkStatus();
  }
  Note(absl::StrCat("Trained in ", FormatSeconds(RunSeconds(ended)), ". Try: cascadectl detect ",
                    ended.model(), " IMAGE"));
  if (!json) Print(ended.result());
  return absl::OkStatus();
}

}  // namespace cascade::cli
