#include "server/jobs/job_runner.h"

#include <absl/cleanup/cleanup.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "server/store/rows.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

// How soon a silent worker is killed once its job is cancelled, or the server stops.
constexpr std::chrono::milliseconds kHeartbeat(250);
// This server's new jobs wake the runner. It looks by itself for those of others, for leases that
// ran out, and after an error.
constexpr std::chrono::milliseconds kIdlePoll(250);

absl::Status Stopping() { return absl::AbortedError("the server is stopping"); }

// An outage of the database only holds a job up. If the lease has not gone to another worker
// meanwhile, it goes on where it was.
absl::Status UntilWritten(const std::stop_token& stop, const std::function<absl::Status()>& write) {
  do {
    if (absl::Status status = write(); !absl::IsUnavailable(status)) return status;
    std::this_thread::sleep_for(kHeartbeat);
  } while (!stop.stop_requested());
  return Stopping();
}

bool EndsJob(const WorkerEvent& event) {
  return event.kind == WorkerEvent::kResult || event.kind == WorkerEvent::kEvaluation;
}

}  // namespace

JobRunner::JobRunner(JobStore& jobs, RightOfWay& right_of_way, WorkerSettings settings)
    : jobs_(jobs),
      right_of_way_(right_of_way),
      settings_(std::move(settings)),
      thread_([this](const std::stop_token& stop) { Loop(stop); }) {}

JobRunner::~JobRunner() { Stop(); }

void JobRunner::Stop() {
  thread_.request_stop();
  jobs_.Wake();
}

bool JobRunner::AwaitEnd(std::chrono::milliseconds timeout) {
  return ended_.get_future().wait_for(timeout) == std::future_status::ready;
}

void JobRunner::Loop(const std::stop_token& stop) {
  bool failing = false;
  for (int64_t seen = jobs_.Revision(); !stop.stop_requested(); seen = jobs_.Revision()) {
    const absl::StatusOr<std::optional<Lease>> lease = jobs_.Take();
    if (!lease.ok() && !failing) {
      Log(LogLevel::kError, "job_not_started", {{"error", std::string(lease.status().message())}});
    }
    failing = !lease.ok();
    if (lease.ok() && lease->has_value()) {
      RunJob(**lease, stop);
    } else {
      jobs_.WaitForChange(seen, kIdlePoll);
    }
  }
  ended_.set_value();
}

void JobRunner::RunJob(const Lease& lease, const std::stop_token& stop) {
  Log(LogLevel::kInfo, "job_started",
      {{"job", lease.job}, {"attempt", std::to_string(lease.attempt)}});
  const absl::Status status = Supervise(lease, stop);
  const std::string cause(status.message());
  // Where one of these cannot be written, the lease runs out and the job is tried again.
  if (status.ok()) {
    Log(LogLevel::kInfo, "job_succeeded", {{"job", lease.job}});
  } else if (absl::IsAborted(status)) {
    Log(LogLevel::kInfo, "job_stopped", {{"job", lease.job}, {"cause", cause}});
    if (stop.stop_requested()) jobs_.Release(lease).IgnoreError();
  } else {
    Log(LogLevel::kWarning, "job_failed", {{"job", lease.job}, {"error", cause}});
    UntilWritten(stop, [&] { return jobs_.Fail(lease, cause); }).IgnoreError();
  }
}

absl::Status JobRunner::Supervise(const Lease& lease, const std::stop_token& stop) {
  CASCADE_ASSIGN_OR_RETURN(const auto worker, StartWorker(settings_, lease.job));
  // With cores enough for both, neither is in the other's way.
  if (2 * settings_.threads > DefaultThreadCount()) right_of_way_.SetJob(worker->pid());
  const absl::Cleanup forget = [this] { right_of_way_.SetJob(0); };
  std::string attachment;  // The checkpoint or model of the event to come.
  while (!stop.stop_requested()) {
    std::optional<WorkerEvent> event = worker->Next(kHeartbeat);
    CASCADE_RETURN_IF_ERROR(UntilWritten(
        stop, [&] { return event ? Record(lease, *event, attachment) : jobs_.Renew(lease); }));
    if (event && EndsJob(*event)) return absl::OkStatus();
  }
  return Stopping();
}

absl::Status JobRunner::Record(const Lease& lease, const WorkerEvent& event,
                               std::string& attachment) {
  switch (event.kind) {
    case WorkerEvent::kCheckpoint:
    case WorkerEvent::kModel:
      attachment = event.payload;
      return absl::OkStatus();
    case WorkerEvent::kProgress: {
      CASCADE_ASSIGN_OR_RETURN(const auto now, ParseStored<v1::TrainingProgress>(event.payload));
      return jobs_.SaveProgress(lease, now);
    }
    case WorkerEvent::kReport: {
      CASCADE_ASSIGN_OR_RETURN(const auto report, ParseStored<v1::TrainingReport>(event.payload));
      return jobs_.SaveReport(lease, report, attachment);
    }
    case WorkerEvent::kResult: {
      CASCADE_ASSIGN_OR_RETURN(const auto report, ParseStored<v1::TrainingReport>(event.payload));
      CASCADE_ASSIGN_OR_RETURN(const ModelFile model, ReadModelFile(attachment));
      return jobs_.Succeed(lease, report, model);
    }
    case WorkerEvent::kEvaluation: {
      CASCADE_ASSIGN_OR_RETURN(const auto report, ParseStored<v1::EvaluationReport>(event.payload));
      return jobs_.Succeed(lease, report);
    }
    case WorkerEvent::kError:
      break;
  }
  return absl::UnknownError(event.payload);
}

}  // namespace cascade::server
