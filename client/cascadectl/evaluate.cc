#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascade/model/xml.h"
#include "cascade/report/report.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/evaluation.h"
#include "cascade/wire/names.h"
#include "cascade/wire/text.h"
#include "cascade/wire/training.h"
#include "cascadectl/command_list.h"
#include "cascadectl/detect_flags.h"
#include "cascadectl/evaluation_display.h"
#include "cascadectl/job_display.h"
#include "cascadectl/output.h"
#include "cascadectl/save.h"
#include "cascadectl/session.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;
using client::Client;
using client::Named;

struct Values {
  std::vector<std::string> models;
  DatasetSources sources{.keep_overhang = true};
  MatchRule rule = MatchRule::kIou;
  std::optional<double> min_iou;
  DetectFlags scan;
  fs::path report;
};

absl::StatusOr<v1::EvaluationOptions> OptionsOf(const Values& values) {
  if (values.min_iou && values.rule != MatchRule::kIou)
    return UsageError("--min-iou needs --match iou");
  if (values.min_iou && !(*values.min_iou > 0 && *values.min_iou <= 1)) {
    return UsageError("--min-iou must be above 0 and at most 1");
  }
  CASCADE_ASSIGN_OR_RETURN(const v1::DetectRequest request, values.scan.ToRequest());
  v1::EvaluationOptions options;
  options.set_match(static_cast<v1::MatchRule>(v1::MATCH_RULE_IOU + static_cast<int>(values.rule)));
  if (values.min_iou) options.set_min_iou(*values.min_iou);
  *options.mutable_detect() = request.options();
  return options;
}

// Before any upload, so that a mistyped name costs no time.
absl::StatusOr<std::vector<v1::ExportModelResponse>> FetchModels(const Client& client,
                                                                 const Values& values) {
  std::vector<v1::ExportModelResponse> models;
  for (const std::string& names : values.models) {
    for (const absl::string_view name : absl::StrSplit(names, ',')) {
      CASCADE_ASSIGN_OR_RETURN(
          models.emplace_back(),
          client.ExportModel(Named<v1::ExportModelRequest>(wire::ValidUtf8(std::string(name)))));
    }
  }
  return models;
}

// Labels of several kinds need no --label if the models say which of them they find.
absl::StatusOr<LoadedDataset> LoadPhotos(const DatasetSources& sources,
                                         std::span<const v1::ExportModelResponse> models) {
  const std::string& found = models[0].model().label();
  if (sources.label.empty() && !found.empty() &&
      std::ranges::all_of(models, [&](const auto& one) { return one.model().label() == found; })) {
    DatasetSources own = sources;
    own.label = found;
    if (absl::StatusOr<LoadedDataset> loaded = LoadAndWarn(own); loaded.ok()) return loaded;
  }
  return LoadAndWarn(sources);
}

absl::StatusOr<std::vector<v1::Job>> RunJobs(const Client& client, v1::CreateJobRequest request,
                                             std::span<const v1::ExportModelResponse> models) {
  std::vector<v1::Job> jobs;
  for (const v1::ExportModelResponse& model : models) {
    request.set_model(wire::VersionName(model.model()));
    request.set_request_id(wire::RandomHex(16));
    CASCADE_ASSIGN_OR_RETURN(const auto created, client.CreateJob(request));
    jobs.push_back(created.job());
  }
  ProgressLine line;
  for (v1::Job& job : jobs) {
    CASCADE_ASSIGN_OR_RETURN(job, client::AwaitJob(client, job.name(), [&](const v1::Job& now) {
                               if (now.has_end_time()) return;
                               line.Show(absl::StrCat("Job ", now.name(), ", ", now.model(), ": ",
                                                      DescribeProgress(now)));
                             }));
    CASCADE_RETURN_IF_ERROR(client::JobOutcome(job));
  }
  return jobs;
}

absl::Status WriteReport(const Client& client, const Values& values, const Dataset& dataset,
                         std::span<const v1::ExportModelResponse> models,
                         std::span<const v1::Job> jobs) {
  CASCADE_ASSIGN_OR_RETURN(const EvalOptions options, wire::FromProto(jobs[0].evaluation()));
  Report report{
      absl::StrJoin(values.sources.data, ", ",
                    [](std::string* out, const fs::path& path) { *out += path.native(); }),
      options.match};
  for (size_t i = 0; i < jobs.size(); ++i) {
    CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(models[i].xml()));
    ReportedModel& added = report.models.emplace_back(
        ReportedModel{jobs[i].model(), model, wire::FromProto(jobs[i].evaluation_report())});
    if (models[i].model().job().empty()) continue;
    // The job may have been deleted, and the stage table then does without its rates.
    const auto trained = client.GetJob(Named<v1::GetJobRequest>(models[i].model().job()));
    if (trained.ok()) added.training = wire::FromProto(trained->job().report()).stages;
  }
  const ItemReader read = [&](size_t index) { return ReadItemFile(dataset.items[index]); };
  CASCADE_ASSIGN_OR_RETURN(const std::string page, RenderReport(report, dataset, read));
  CASCADE_RETURN_IF_ERROR(SaveFile(values.report, page));
  Note("The report is in " + values.report.native());
  return absl::OkStatus();
}

absl::Status Run(const Values& values, Session& session) {
  v1::CreateJobRequest request;
  CASCADE_ASSIGN_OR_RETURN(*request.mutable_evaluation(), OptionsOf(values));
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const auto models, FetchModels(client, values));
  CASCADE_ASSIGN_OR_RETURN(const LoadedDataset loaded, LoadPhotos(values.sources, models));
  CASCADE_RETURN_IF_ERROR(CheckEvaluation(loaded.dataset, {}));
  CASCADE_ASSIGN_OR_RETURN(const auto uploaded, UploadWithProgress(client, loaded.dataset));
  request.set_dataset(uploaded.name());
  CASCADE_ASSIGN_OR_RETURN(const auto jobs, RunJobs(client, request, models));
  if (session.json()) {
    for (const v1::Job& job : jobs) Print(EvaluationJson(job));
  } else {
    PrintEvaluations(jobs);
  }
  if (values.report.empty()) return absl::OkStatus();
  return WriteReport(client, values, loaded.dataset, models, jobs);
}

}  // namespace

void AddEvaluate(Commands& commands) {
  Command command{"evaluate", "Measure models on labelled photos"};
  Values& values = command.Runs(Run);
  command.Positional("MODEL", values.models, "cars, cars@3 or cars@prod; several to compare them");
  command.Flag("--data", "PATH", values.sources.data, "Photos with boxes: a label file or a folder")
      .required = true;
  command.Flag("--label", "L", values.sources.label, "Which objects to find. Default: the model's");
  command.Flag("--negatives", "PATH", values.sources.negatives, "More photos, without the object");
  command.Choice<MatchRule>("--match", {"iou", "centre", "uiuc"}, values.rule,
                            "When a box has found an object. Default: iou");
  command.Flag("--min-iou", "F", values.min_iou, "The least overlap for --match iou. Default: 0.5");
  command.Flag("--report", "FILE.html", values.report,
               "Write a page with the curves, the worst mistakes and the features");
  values.scan.AddScanFlagsTo(command);
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
