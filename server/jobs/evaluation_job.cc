#include "server/jobs/evaluation_job.h"

#include <chrono>

#include "cascade/base/status_macros.h"
#include "cascade/model/xml.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/evaluation.h"
#include "server/jobs/worker_process.h"

namespace cascade::server {
namespace {

absl::StatusOr<Dataset> ObjectsToFind(const v1::Manifest& manifest, const std::string& label) {
  CASCADE_ASSIGN_OR_RETURN(Dataset dataset, wire::FromProto(manifest));
  if (label.empty()) return dataset;
  for (Item& item : dataset.items) {
    std::erase_if(item.objects, [&](const Object& object) {
      return !object.ignored && !object.label.empty() && object.label != label;
    });
  }
  return dataset;
}

// Each message is a write to the store, so there are at most ten a second.
std::function<void(size_t, size_t)> ProgressToServer() {
  using Clock = std::chrono::steady_clock;
  return [start = Clock::now(), due = Clock::time_point()](size_t done, size_t total) mutable {
    const Clock::time_point now = Clock::now();
    if (now < due) return;
    due = now + std::chrono::milliseconds(100);
    v1::TrainingProgress progress;
    progress.set_phase(v1::TRAINING_PHASE_EVALUATING);
    progress.set_done(done);
    progress.set_total(total);
    progress.set_seconds_left(std::chrono::duration<double>(now - start).count() * (total - done) /
                              done);
    SendToServer(WorkerEvent::kProgress, progress.SerializeAsString());
  };
}

}  // namespace

absl::StatusOr<v1::Job> CreateEvaluation(const v1::CreateJobRequest& request, Catalog& catalog,
                                         DatasetStore& datasets, JobStore& jobs) {
  if (request.has_options()) {
    return absl::InvalidArgumentError(
        "set `options` to train or `evaluation` to measure, not both");
  }
  CASCADE_ASSIGN_OR_RETURN(const EvalOptions options, wire::FromProto(request.evaluation()));
  CASCADE_ASSIGN_OR_RETURN(const ModelFile model, catalog.Export(request.model()));
  CASCADE_ASSIGN_OR_RETURN(const v1::Manifest manifest, datasets.GetManifest(request.dataset()));
  CASCADE_ASSIGN_OR_RETURN(const Dataset dataset,
                           ObjectsToFind(manifest, request.evaluation().label()));
  CASCADE_RETURN_IF_ERROR(CheckEvaluation(dataset, options.match));
  return jobs.Create(request, &model);
}

absl::Status RunEvaluation(const v1::Job& job, const std::string& model_xml,
                           DatasetStore& datasets) {
  CASCADE_ASSIGN_OR_RETURN(EvalOptions options, wire::FromProto(job.evaluation()));
  CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(model_xml));
  CASCADE_ASSIGN_OR_RETURN(const v1::Manifest manifest, datasets.GetManifest(job.dataset()));
  CASCADE_ASSIGN_OR_RETURN(const Dataset dataset,
                           ObjectsToFind(manifest, job.evaluation().label()));
  options.on_progress = ProgressToServer();
  const ItemReader read = [&](size_t index) { return datasets.ReadItem(manifest.items(index)); };
  CASCADE_ASSIGN_OR_RETURN(const Evaluation evaluation,
                           Evaluate(Scanner(model), dataset, read, options));
  SendToServer(WorkerEvent::kEvaluation, wire::ToProto(evaluation, dataset).SerializeAsString());
  return absl::OkStatus();
}

}  // namespace cascade::server
