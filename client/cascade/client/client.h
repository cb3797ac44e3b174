#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/v1/dataset.pb.h"
#include "cascade/v1/detection.pb.h"
#include "cascade/v1/job.pb.h"
#include "cascade/v1/model.pb.h"

namespace cascade::client {

// Each holds PEM text.
struct TlsOptions {
  std::string ca;           // Who may sign the server's certificate; empty trusts the system's.
  std::string certificate;  // With `key`, for servers that ask for one.
  std::string key;
};

struct ClientOptions {
  std::string server = "127.0.0.1:50051";
  std::string token;
  std::optional<TlsOptions> tls;
  // For each call but the streams, its retries included.
  std::optional<std::chrono::milliseconds> timeout;
  // For how long a call that finds the server's queue full is tried again.
  std::chrono::milliseconds overload_patience = std::chrono::seconds(30);
};

// The two directions of StreamDetect. One thread may write while another reads.
class FrameStream {
 public:
  virtual ~FrameStream() = default;

  // Waits while the server is behind. False once the stream has ended.
  virtual bool Write(const v1::StreamDetectRequest& request) = 0;
  virtual void WritesDone() = 0;
  // Nothing once the stream has ended.
  virtual std::optional<v1::StreamDetectResponse> Read() = 0;
  // Why it ended. Call it once, after Read has given nothing.
  virtual absl::Status Finish() = 0;
};

// A connection to cascaded, made at the first call. The calls are those of the .proto files, which
// describe them. Thread-safe and cheap to copy; copies share the connection.
class Client {
 public:
  explicit Client(ClientOptions options = {});

  // OK if the server is serving.
  absl::Status CheckHealth() const;

  absl::StatusOr<v1::DetectResponse> Detect(const v1::DetectRequest&) const;
  absl::StatusOr<v1::BatchDetectResponse> BatchDetect(const v1::BatchDetectRequest&) const;
  // Destroying the stream cancels it.
  std::unique_ptr<FrameStream> StreamDetect() const;

  absl::StatusOr<v1::ImportModelResponse> ImportModel(const v1::ImportModelRequest&) const;
  absl::StatusOr<v1::ExportModelResponse> ExportModel(const v1::ExportModelRequest&) const;
  absl::StatusOr<v1::GetModelResponse> GetModel(const v1::GetModelRequest&) const;
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest&) const;
  absl::Status DeleteModel(const v1::DeleteModelRequest&) const;
  absl::StatusOr<v1::SetAliasResponse> SetAlias(const v1::SetAliasRequest&) const;
  absl::Status DeleteAlias(const v1::DeleteAliasRequest&) const;

  absl::StatusOr<v1::FindMissingChunksResponse> FindMissingChunks(
      const v1::FindMissingChunksRequest&) const;
  absl::Status PutChunks(const v1::PutChunksRequest&) const;
  absl::StatusOr<v1::CreateDatasetResponse> CreateDataset(const v1::CreateDatasetRequest&) const;
  absl::StatusOr<v1::GetDatasetResponse> GetDataset(const v1::GetDatasetRequest&) const;
  absl::StatusOr<v1::ListDatasetsResponse> ListDatasets(const v1::ListDatasetsRequest&) const;
  absl::Status DeleteDataset(const v1::DeleteDatasetRequest&) const;

  absl::StatusOr<v1::CreateJobResponse> CreateJob(const v1::CreateJobRequest&) const;
  absl::StatusOr<v1::GetJobResponse> GetJob(const v1::GetJobRequest&) const;
  absl::StatusOr<v1::ListJobsResponse> ListJobs(const v1::ListJobsRequest&) const;
  absl::StatusOr<v1::CancelJobResponse> CancelJob(const v1::CancelJobRequest&) const;
  absl::Status DeleteJob(const v1::DeleteJobRequest&) const;
  absl::Status WatchJob(const v1::WatchJobRequest&,
                        const std::function<void(const v1::Job&)>& on_change) const;

 private:
  class Connection;
  std::shared_ptr<const Connection> connection_;
};

// A request of the kind that only names a model, a dataset or a job.
template <class Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

// Calls `visit` with each page of one of Client's List calls.
template <class Request, class Response, class Visit>
absl::Status ForEachPage(const Client& client,
                         absl::StatusOr<Response> (Client::*list)(const Request&) const,
                         const Visit& visit) {
  Request request;
  do {
    const absl::StatusOr<Response> page = (client.*list)(request);
    if (!page.ok()) return page.status();
    visit(*page);
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

}  // namespace cascade::client
