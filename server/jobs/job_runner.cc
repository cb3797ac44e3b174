#include "server/jobs/job_runner.h"

#include "cascade/base/status_macros.h"
#include "server/jobs/worker.h"
#include "server/jobs/worker_process.h"
#include "server/store/rows.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

// How soon a silent worker is killed once its job is cancelled, or the server stops.
constexpr std::chrono::milliseconds kHeartbeat(250);
// New jobs wake the runner. It looks by itself only for leases that ran out, and after an error.
constexpr std::chrono::seconds kIdlePoll(1);

}  // namespace

JobRunner::JobRunner(JobStore& jobs, WorkerSettings settings)
    : jobs_(jobs),
      settings_(std::move(settings)),
      thread_([this](const std::stop_token& stop) { Loop(stop); }) {}

JobRunner::~JobRunner() {
  thread_.request_stop();
  jobs_.Wake();
}

void JobRunner::Loop(const std::stop_token& stop) {
  for (int64_t seen = jobs_.Revision(); !stop.stop_requested(); seen = jobs_.Revision()) {
    const absl::StatusOr<std::optional<Lease>> lease = jobs_.Take();
    if (!lease.ok()) {
      Log(LogLevel::kError, "job_not_started", {{"error", std::string(lease.status().message())}});
    }
    if (lease.ok() && lease->has_value()) {
      RunJob(**lease, stop);
    } else {
      jobs_.WaitForChange(seen, kIdlePoll);
    }
  }
}

void JobRunner::RunJob(const Lease& lease, const std::stop_token& stop) {
  Log(LogLevel::kInfo, "job_started",
      {{"job", lease.job}, {"attempt", std::to_string(lease.attempt)}});
  const absl::Status status = Supervise(lease, stop);
  if (status.ok() || absl::IsAborted(status)) {
    Log(LogLevel::kInfo, status.ok() ? "job_succeeded" : "job_stopped", {{"job", lease.job}});
    return;
  }
  const std::string error(status.message());
  Log(LogLevel::kWarning, "job_failed", {{"job", lease.job}, {"error", error}});
  // If not even this can be written, the lease runs out and the job is tried again.
  jobs_.Fail(lease, error).IgnoreError();
}

absl::Status JobRunner::Supervise(const Lease& lease, const std::stop_token& stop) {
  CASCADE_ASSIGN_OR_RETURN(
      const auto worker,
      WorkerProcess::Start(settings_.program,
                           WorkerArguments(settings_.data_folder, lease.job, settings_.threads)));
  std::string attachment;  // The checkpoint or model of the event to come.
  while (!stop.stop_requested()) {
    std::optional<WorkerEvent> event = worker->Next(kHeartbeat);
    if (!event) {
      CASCADE_RETURN_IF_ERROR(jobs_.Renew(lease));
      continue;
    }
    switch (event->kind) {
      case WorkerEvent::kCheckpoint:
      case WorkerEvent::kModel:
        attachment = std::move(event->payload);
        break;
      case WorkerEvent::kProgress: {
        CASCADE_ASSIGN_OR_RETURN(const auto now, ParseStored<v1::TrainingProgress>(event->payload));
        CASCADE_RETURN_IF_ERROR(jobs_.SaveProgress(lease, now));
        break;
      }
      case WorkerEvent::kReport: {
        CASCADE_ASSIGN_OR_RETURN(const auto report,
                                 ParseStored<v1::TrainingReport>(event->payload));
        CASCADE_RETURN_IF_ERROR(jobs_.SaveReport(lease, report, attachment));
        break;
      }
      case WorkerEvent::kResult: {
        CASCADE_ASSIGN_OR_RETURN(const auto report,
                                 ParseStored<v1::TrainingReport>(event->payload));
        CASCADE_ASSIGN_OR_RETURN(ModelFile model, ReadModelFile(std::move(attachment)));
        return jobs_.Succeed(lease, report, std::move(model));
      }
      case WorkerEvent::kEvaluation: {
        CASCADE_ASSIGN_OR_RETURN(const auto report,
                                 ParseStored<v1::EvaluationReport>(event->payload));
        return jobs_.Succeed(lease, report);
      }
      case WorkerEvent::kError:
        return absl::UnknownError(event->payload);
    }
  }
  return absl::AbortedError("the server is stopping");
}

}  // namespace cascade::server
