#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "server/access/endpoint.h"
#include "server/backend.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace cascade::server {

// The gRPC port: the API's services, health and reflection. Destroying it ends what calls are left.
class RpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(Backend& backend, Endpoint endpoint,
                                                          const ServerOptions& options);
  RpcServer();
  ~RpcServer();

  // With the port that was taken.
  const Endpoint& endpoint() const { return endpoint_; }

  void ReportNotServing();

 private:
  Endpoint endpoint_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace cascade::server
