#include "cascade/client/client.h"

#include <algorithm>
#include <thread>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/grpcpp.h>

#include "cascade/base/status_macros.h"
#include "cascade/v1/dataset.grpc.pb.h"
#include "cascade/v1/detection.grpc.pb.h"
#include "cascade/v1/job.grpc.pb.h"
#include "cascade/v1/model.grpc.pb.h"
#include "cascade/wire/limits.h"
#include "cascade/wire/status.h"
#include "grpc/health/v1/health.grpc.pb.h"

namespace cascade::client {
namespace {

using Clock = std::chrono::system_clock;
using DatasetStub = v1::DatasetService::Stub;
using DetectionStub = v1::DetectionService::Stub;
using HealthStub = grpc::health::v1::Health::Stub;
using ModelStub = v1::ModelService::Stub;
using TrainingStub = v1::TrainingService::Stub;

std::shared_ptr<grpc::Channel> MakeChannel(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");  // Over the replicas behind one name.
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // Connection::Call has its own.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A silent server is noticed even while a job gives no news.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC would hand even this machine's own address to an http_proxy.
  for (const char* local : {"127.", "localhost:", "[::1]"}) {
    if (options.server.starts_with(local)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  const std::optional<TlsOptions>& tls = options.tls;
  return grpc::CreateCustomChannel(options.server,
                                   tls ? grpc::SslCredentials({tls->ca, tls->key, tls->certificate})
                                       : grpc::InsecureChannelCredentials(),
                                   arguments);
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(ClientOptions options)
      : options_(std::move(options)),
        channel_(MakeChannel(options_)),
        stubs_(channel_, channel_, channel_, channel_, channel_) {}

  template <class Stub>
  Stub& stub() const {
    return std::get<Stub>(stubs_);
  }

  void Prepare(grpc::ClientContext& context) const {
    // gRPC aborts on a header that is not printable. No such token is valid, and the server says
    // so.
    const std::string token(absl::StripAsciiWhitespace(options_.token));
    if (token.empty()) return;
    const bool printable = std::ranges::all_of(token, absl::ascii_isgraph);
    context.AddMetadata("authorization", "Bearer " + (printable ? token : "?"));
  }

  absl::Status Convert(const grpc::Status& status, const grpc::ClientContext& context) const {
    if (status.ok()) return absl::OkStatus();
    // This end cancels no call whose status it reads; a server does while it closes its port.
    if (status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED) {
      const bool answered = context.GetServerTrailingMetadata().contains("x-request-id");
      if (answered) return absl::UnavailableError(status.error_message());
      return absl::UnavailableError(absl::StrCat("cannot reach cascaded at ", options_.server,
                                                 options_.tls ? " over TLS" : "", ": ",
                                                 status.error_message()));
    }
    if (context.GetServerTrailingMetadata().contains(wire::kRetryTrailer)) {
      return wire::OverloadedError(status.error_message());
    }
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  template <class Stub, class Request, class Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request) const {
    if (request.ByteSizeLong() > wire::kMaxMessageBytes) {
      return absl::ResourceExhaustedError("the request is larger than the limit of 128 MiB");
    }
    const Clock::time_point start = Clock::now();
    for (std::chrono::milliseconds pause(5);; pause = std::min(2 * pause, kLongestPause)) {
      grpc::ClientContext context;
      Prepare(context);
      if (options_.timeout) context.set_deadline(start + *options_.timeout);
      Response response;
      absl::Status status = Convert((stub<Stub>().*method)(&context, request, &response), context);
      if (status.ok()) return response;
      if (!wire::IsOverloaded(status) ||
          Clock::now() + pause > start + options_.overload_patience) {
        return status;
      }
      std::this_thread::sleep_for(pause);
    }
  }

  class Frames final : public FrameStream {
   public:
    explicit Frames(std::shared_ptr<const Connection> connection)
        : connection_(std::move(connection)) {
      connection_->Prepare(context_);
      stream_ = connection_->stub<DetectionStub>().StreamDetect(&context_);
    }
    ~Frames() override { context_.TryCancel(); }

    bool Write(const v1::StreamDetectRequest& request) override { return stream_->Write(request); }
    void WritesDone() override { stream_->WritesDone(); }
    std::optional<v1::StreamDetectResponse> Read() override {
      v1::StreamDetectResponse response;
      if (!stream_->Read(&response)) return std::nullopt;
      return response;
    }
    absl::Status Finish() override { return connection_->Convert(stream_->Finish(), context_); }

   private:
    std::shared_ptr<const Connection> connection_;
    grpc::ClientContext context_;
    std::unique_ptr<grpc::ClientReaderWriter<v1::StreamDetectRequest, v1::StreamDetectResponse>>
        stream_;
  };

 private:
  static constexpr std::chrono::milliseconds kLongestPause{200};

  ClientOptions options_;
  std::shared_ptr<grpc::ChannelInterface> channel_;
  // Stubs are thread-safe, though their methods are not const.
  mutable std::tuple<DatasetStub, DetectionStub, HealthStub, ModelStub, TrainingStub> stubs_;
};

Client::Client(ClientOptions options)
    : connection_(std::make_shared<Connection>(std::move(options))) {}

absl::Status Client::CheckHealth() const {
  CASCADE_ASSIGN_OR_RETURN(
      const auto response,
      connection_->Call(&HealthStub::Check, grpc::health::v1::HealthCheckRequest()));
  if (response.status() == grpc::health::v1::HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnavailableError("the server is shutting down");
}

std::unique_ptr<FrameStream> Client::StreamDetect() const {
  return std::make_unique<Connection::Frames>(connection_);
}

absl::Status Client::WatchJob(const v1::WatchJobRequest& request,
                              const std::function<void(const v1::Job&)>& on_change) const {
  grpc::ClientContext context;
  connection_->Prepare(context);
  const auto reader = connection_->stub<TrainingStub>().WatchJob(&context, request);
  for (v1::WatchJobResponse response; reader->Read(&response);) on_change(response.job());
  return connection_->Convert(reader->Finish(), context);
}

absl::StatusOr<v1::DetectResponse> Client::Detect(const v1::DetectRequest& request) const {
  return connection_->Call(&DetectionStub::Detect, request);
}

absl::StatusOr<v1::BatchDetectResponse> Client::BatchDetect(
    const v1::BatchDetectRequest& request) const {
  return connection_->Call(&DetectionStub::BatchDetect, request);
}

absl::StatusOr<v1::ImportModelResponse> Client::ImportModel(
    const v1::ImportModelRequest& request) const {
  return connection_->Call(&ModelStub::ImportModel, request);
}

absl::StatusOr<v1::ExportModelResponse> Client::ExportModel(
    const v1::ExportModelRequest& request) const {
  return connection_->Call(&ModelStub::ExportModel, request);
}

absl::StatusOr<v1::GetModelResponse> Client::GetModel(const v1::GetModelRequest& request) const {
  return connection_->Call(&ModelStub::GetModel, request);
}

absl::StatusOr<v1::ListModelsResponse> Client::ListModels(
    const v1::ListModelsRequest& request) const {
  return connection_->Call(&ModelStub::ListModels, request);
}

absl::Status Client::DeleteModel(const v1::DeleteModelRequest& request) const {
  return connection_->Call(&ModelStub::DeleteModel, request).status();
}

absl::StatusOr<v1::SetAliasResponse> Client::SetAlias(const v1::SetAliasRequest& request) const {
  return connection_->Call(&ModelStub::SetAlias, request);
}

absl::Status Client::DeleteAlias(const v1::DeleteAliasRequest& request) const {
  return connection_->Call(&ModelStub::DeleteAlias, request).status();
}

absl::StatusOr<v1::FindMissingChunksResponse> Client::FindMissingChunks(
    const v1::FindMissingChunksRequest& request) const {
  return connection_->Call(&DatasetStub::FindMissingChunks, request);
}

absl::Status Client::PutChunks(const v1::PutChunksRequest& request) const {
  return connection_->Call(&DatasetStub::PutChunks, request).status();
}

absl::StatusOr<v1::CreateDatasetResponse> Client::CreateDataset(
    const v1::CreateDatasetRequest& request) const {
  return connection_->Call(&DatasetStub::CreateDataset, request);
}

absl::StatusOr<v1::GetDatasetResponse> Client::GetDataset(
    const v1::GetDatasetRequest& request) const {
  return connection_->Call(&DatasetStub::GetDataset, request);
}

absl::StatusOr<v1::ListDatasetsResponse> Client::ListDatasets(
    const v1::ListDatasetsRequest& request) const {
  return connection_->Call(&DatasetStub::ListDatasets, request);
}

absl::Status Client::DeleteDataset(const v1::DeleteDatasetRequest& request) const {
  return connection_->Call(&DatasetStub::DeleteDataset, request).status();
}

absl::StatusOr<v1::CreateJobResponse> Client::CreateJob(const v1::CreateJobRequest& request) const {
  return connection_->Call(&TrainingStub::CreateJob, request);
}

absl::StatusOr<v1::GetJobResponse> Client::GetJob(const v1::GetJobRequest& request) const {
  return connection_->Call(&TrainingStub::GetJob, request);
}

absl::StatusOr<v1::ListJobsResponse> Client::ListJobs(const v1::ListJobsRequest& request) const {
  return connection_->Call(&TrainingStub::ListJobs, request);
}

absl::StatusOr<v1::CancelJobResponse> Client::CancelJob(const v1::CancelJobRequest& request) const {
  return connection_->Call(&TrainingStub::CancelJob, request);
}

absl::Status Client::DeleteJob(const v1::DeleteJobRequest& request) const {
  return connection_->Call(&TrainingStub::DeleteJob, request).status();
}

}  // namespace cascade::client
