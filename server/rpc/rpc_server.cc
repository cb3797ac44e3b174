#include "server/rpc/rpc_server.h"

#include <absl/strings/str_cat.h>
#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/wire/limits.h"
#include "server/rpc/services.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

// Each call holds a thread. These are for watchers, streams and uploads.
constexpr int kOtherCalls = 1024;
// For requests that are still arriving, and whose tokens nobody has seen yet.
constexpr size_t kMaxBufferBytes = size_t{1} << 30;
// Threads that are kept between calls.
constexpr int kMaxIdleThreads = 16;
// For the last answers to leave. Waiting for idle clients to hang up would take seconds.
constexpr std::chrono::milliseconds kFlushTime(200);

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const TlsFiles& tls) {
  if (!tls.enabled()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  auto& identity = options.pem_key_cert_pairs.emplace_back();
  CASCADE_ASSIGN_OR_RETURN(identity.cert_chain, ReadFile(tls.certificate));
  CASCADE_ASSIGN_OR_RETURN(identity.private_key, ReadFile(tls.key));
  if (!tls.client_ca.empty()) {
    CASCADE_ASSIGN_OR_RETURN(options.pem_root_certs, ReadFile(tls.client_ca));
    options.client_certificate_request = GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
  }
  return grpc::SslServerCredentials(options);
}

void LogFromGrpc(gpr_log_func_args* entry) {
  Log(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarning : LogLevel::kInfo, "grpc",
      {{"message", entry->message}});
}

}  // namespace

RpcServer::RpcServer() = default;

RpcServer::~RpcServer() {
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kFlushTime);
}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(Backend& backend, Endpoint endpoint,
                                                            const ServerOptions& options) {
  gpr_set_log_function(LogFromGrpc);
  // Debian builds Abseil with this debugging aid on, and gRPC pays for it at every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);

  auto rpc = std::make_unique<RpcServer>();
  rpc->endpoint_ = std::move(endpoint);
  const std::string address = rpc->endpoint_.ToString();
  CASCADE_ASSIGN_OR_RETURN(const auto credentials, Credentials(options.tls));
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, credentials, &rpc->endpoint_.port);
  // Or a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  if (const int age_ms = options.max_connection_age.count(); age_ms > 0) {
    // Calls that are under way go on for as long as they need.
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, age_ms);
  }
  builder.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMaxIdleThreads);
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(kMaxBufferBytes)
                               .SetMaxThreads(options.threads + options.max_queue + kOtherCalls));
  for (const auto make : {MakeDatasetService, MakeDetectionService, MakeModelService,
                          MakeReflectionService, MakeTrainingService}) {
    builder.RegisterService(rpc->services_.emplace_back(make(backend)).get());
  }
  rpc->server_ = builder.BuildAndStart();
  if (rpc->server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address,
                     ": if another program has the port, choose one with --listen"));
  }
  for (const char* service : kApiServices) {
    rpc->server_->GetHealthCheckService()->SetServingStatus(service, true);
  }
  return rpc;
}

void RpcServer::ReportNotServing() { server_->GetHealthCheckService()->Shutdown(); }

}  // namespace cascade::server
