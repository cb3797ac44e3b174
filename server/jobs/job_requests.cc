#include "server/jobs/job_requests.h"

#include "cascade/base/status_macros.h"
#include "cascade/train/train.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/training.h"
#include "server/jobs/evaluation_job.h"

namespace cascade::server {

absl::StatusOr<v1::Job> CreateJob(const v1::CreateJobRequest& request, Catalog& catalog,
                                  DatasetStore& datasets, JobStore& jobs) {
  if (request.has_evaluation()) return CreateEvaluation(request, catalog, datasets, jobs);
  CASCADE_RETURN_IF_ERROR(catalog.CheckNewVersion(request.model()));
  CASCADE_ASSIGN_OR_RETURN(const TrainOptions options, wire::FromProto(request.options()));
  CASCADE_ASSIGN_OR_RETURN(const v1::Manifest manifest, datasets.GetManifest(request.dataset()));
  CASCADE_ASSIGN_OR_RETURN(const Dataset dataset, wire::FromProto(manifest));
  CASCADE_RETURN_IF_ERROR(CheckTraining(dataset, options));
  return jobs.Create(request);
}

absl::Status WatchJob(const std::string& name, Catalog& catalog, JobStore& jobs,
                      const StopCheck& stop, const std::function<void(const v1::Job&)>& send) {
  // A change wakes the watcher at once. This is how soon it notices `stop`, and what other
  // servers have done.
  constexpr std::chrono::milliseconds kPoll(100);
  std::string sent;
  for (int64_t seen = jobs.Revision(); !ShouldStop(stop); seen = jobs.Revision()) {
    CASCADE_ASSIGN_OR_RETURN(const v1::Job job, jobs.Get(name));
    if (!job.result().empty()) catalog.AwaitReplicas();
    if (std::string bytes = job.SerializeAsString(); bytes != sent) {
      send(job);
      sent = std::move(bytes);
    }
    if (HasEnded(job)) return absl::OkStatus();
    jobs.WaitForChange(seen, kPoll);
  }
  return absl::UnavailableError("the server is stopping; the job resumes when it is back");
}

}  // namespace cascade::server
