#include "cascade/client/training.h"

#include <thread>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/training.h"

namespace cascade::client {

absl::StatusOr<v1::Job> StartJob(const Client& client, const std::string& model,
                                 const std::string& dataset, const TrainOptions& options) {
  v1::CreateJobRequest request;
  request.set_model(model);
  request.set_dataset(dataset);
  *request.mutable_options() = wire::ToProto(options);
  request.set_request_id(wire::RandomHex(16));
  CASCADE_ASSIGN_OR_RETURN(const auto response, client.CreateJob(request));
  return response.job();
}

absl::StatusOr<v1::Job> JobOfModel(const Client& client, const std::string& model) {
  CASCADE_ASSIGN_OR_RETURN(const auto found, client.GetModel(Named<v1::GetModelRequest>(model)));
  const auto refuse = [&](const std::string& cause) {
    return absl::FailedPreconditionError(absl::StrCat("cannot go on from ", model, ": ", cause,
                                                      ". Train it anew from all of its pictures"));
  };
  const std::string& name = found.model().job();
  if (name.empty()) return refuse("it was not trained on this server, which so lacks its data");
  const auto job = client.GetJob(Named<v1::GetJobRequest>(name));
  if (absl::IsNotFound(job.status())) return refuse("its job, " + name + ", has been deleted");
  CASCADE_RETURN_IF_ERROR(job.status());
  const std::string& dataset = job->job().dataset();
  const absl::Status kept = client.GetDataset(Named<v1::GetDatasetRequest>(dataset)).status();
  if (absl::IsNotFound(kept)) return refuse("its dataset, " + dataset + ", has been deleted");
  CASCADE_RETURN_IF_ERROR(kept);
  return job->job();
}

absl::StatusOr<v1::Job> AwaitJob(const Client& client, const std::string& job,
                                 const std::function<void(const v1::Job&)>& on_change,
                                 std::chrono::seconds patience) {
  using Clock = std::chrono::steady_clock;
  v1::Job latest;
  Clock::time_point give_up = Clock::now();
  while (true) {
    bool heard = false;
    absl::Status status =
        client.WatchJob(Named<v1::WatchJobRequest>(job), [&](const v1::Job& changed) {
          heard = true;
          latest = changed;
          if (on_change) on_change(latest);
        });
    if (status.ok()) return latest;
    if (heard) give_up = Clock::now() + patience;
    if (!absl::IsUnavailable(status) || Clock::now() >= give_up) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

absl::Status JobOutcome(const v1::Job& job) {
  if (job.state() == v1::JOB_STATE_SUCCEEDED) return absl::OkStatus();
  if (job.state() == v1::JOB_STATE_CANCELLED) {
    return absl::CancelledError(absl::StrCat(
        "job ", job.name(), " was cancelled",
        job.result().empty() ? "" : "; its finished stages are served as ", job.result()));
  }
  return absl::AbortedError(absl::StrCat("job ", job.name(), " failed: ", job.error()));
}

absl::StatusOr<std::string> ExportModelXml(const Client& client, const std::string& model) {
  CASCADE_ASSIGN_OR_RETURN(auto response, client.ExportModel(Named<v1::ExportModelRequest>(model)));
  return std::move(*response.mutable_xml());
}

}  // namespace cascade::client
