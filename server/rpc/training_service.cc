#include "cascade/v1/job.grpc.pb.h"
#include "server/jobs/job_requests.h"
#include "server/rpc/call.h"
#include "server/rpc/services.h"

namespace cascade::server {
namespace {

class TrainingService final : public v1::TrainingService::Service {
 public:
  explicit TrainingService(Backend& backend) : backend_(backend) {}

  grpc::Status CreateJob(grpc::ServerContext* context, const v1::CreateJobRequest* request,
                         v1::CreateJobResponse* response) override {
    return Call(backend_.gate, *context, "CreateJob", Role::kTrain)
        .Serve(response->mutable_job(), [&] {
          return server::CreateJob(*request, backend_.catalog, backend_.datasets, backend_.jobs);
        });
  }

  grpc::Status GetJob(grpc::ServerContext* context, const v1::GetJobRequest* request,
                      v1::GetJobResponse* response) override {
    return Call(backend_.gate, *context, "GetJob", Role::kTrain)
        .Serve(response->mutable_job(), [&] { return backend_.jobs.Get(request->name()); });
  }

  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override {
    return Call(backend_.gate, *context, "ListJobs", Role::kTrain).Serve(response, [&] {
      return backend_.jobs.List(*request);
    });
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::WatchJobRequest* request,
                        grpc::ServerWriter<v1::WatchJobResponse>* writer) override {
    const auto stop = [&] { return backend_.gate.draining() || context->IsCancelled(); };
    const auto send = [&](const v1::Job& job) {
      v1::WatchJobResponse response;
      *response.mutable_job() = job;
      writer->Write(response);
    };
    return Call(backend_.gate, *context, "WatchJob", Role::kTrain).Serve([&] {
      const absl::Status status =
          server::WatchJob(request->name(), backend_.catalog, backend_.jobs, stop, send);
      return context->IsCancelled() && !status.ok() ? absl::CancelledError("the client has gone")
                                                    : status;
    });
  }

  grpc::Status CancelJob(grpc::ServerContext* context, const v1::CancelJobRequest* request,
                         v1::CancelJobResponse* response) override {
    return Call(backend_.gate, *context, "CancelJob", Role::kTrain)
        .Serve(response->mutable_job(), [&] { return backend_.jobs.Cancel(request->name()); });
  }

  grpc::Status DeleteJob(grpc::ServerContext* context, const v1::DeleteJobRequest* request,
                         v1::DeleteJobResponse* /*response*/) override {
    return Call(backend_.gate, *context, "DeleteJob", Role::kAdmin).Serve([&] {
      return backend_.jobs.Delete(request->name());
    });
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTrainingService(Backend& backend) {
  return std::make_unique<TrainingService>(backend);
}

}  // namespace cascade::server
