#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include <absl/status/statusor.h>

#include "server/access/endpoint.h"
#include "server/backend.h"

namespace httplib {
class Server;
}

namespace cascade::server {

// The HTTP port: the JSON calls, the console, /healthz and /metrics. Destroying it ends the scans
// that are still running.
class HttpServer {
 public:
  // `detections` is how many the backend lets run or wait at once.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Backend& backend, Endpoint endpoint,
                                                           const TlsFiles& tls, int detections);
  // Serves on a server that is bound already.
  HttpServer(Backend& backend, std::unique_ptr<httplib::Server> server, Endpoint endpoint);
  ~HttpServer();

  // With the port that was taken.
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  Endpoint endpoint_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

}  // namespace cascade::server
