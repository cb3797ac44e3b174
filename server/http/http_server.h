#pragma once

#include <memory>
#include <thread>

#include <absl/status/statusor.h>

#include "server/access/endpoint.h"
#include "server/backend.h"

namespace httplib {
class Server;
}

namespace cascade::server {

// The HTTP port: /healthz and /metrics.
class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Backend& backend, Endpoint endpoint,
                                                           const TlsFiles& tls);
  // Serves on a server that is bound already.
  HttpServer(std::unique_ptr<httplib::Server> server, Endpoint endpoint);
  ~HttpServer();

  // With the port that was taken.
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  Endpoint endpoint_;
  std::jthread thread_;
};

}  // namespace cascade::server
