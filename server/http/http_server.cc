#include "server/http/http_server.h"

#include <httplib.h>

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "server/http/dispatch.h"

namespace cascade::server {
namespace {

// Beyond those that detections can hold, so that a full queue refuses at once and /healthz answers.
constexpr int kSpareThreads = 8;
constexpr int kMaxThreads = 512;

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Backend& backend, Endpoint endpoint,
                                                              const TlsFiles& tls, int detections) {
  std::unique_ptr<httplib::Server> server =
      tls.enabled() ? std::make_unique<httplib::SSLServer>(
                          tls.certificate.c_str(), tls.key.c_str(),
                          tls.client_ca.empty() ? nullptr : tls.client_ca.c_str())
                    : std::make_unique<httplib::Server>();
  // The library's default would let a second server share the port in silence.
  const auto listening = std::make_shared<socket_t>();
  server->set_socket_options([listening](socket_t socket) {
    *listening = socket;
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // An idle connection would hold a thread, and delay a shutdown.
  server->set_keep_alive_max_count(1);
  server->set_keep_alive_timeout(1);
  server->set_tcp_nodelay(true);
  server->new_task_queue = [detections] {
    return new httplib::ThreadPool(std::min(detections + kSpareThreads, kMaxThreads));
  };

  const std::string address = endpoint.ToString();
  if (endpoint.port == 0) {
    endpoint.port = server->bind_to_any_port(endpoint.host);
  } else if (!server->bind_to_port(endpoint.host, endpoint.port)) {
    endpoint.port = -1;
  }
  if (endpoint.port < 0) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address, ": if another program has the port, choose one with --http"));
  }
  // The library lets five connections wait, and a sixth would try again a second later.
  listen(*listening, SOMAXCONN);
  return std::make_unique<HttpServer>(backend, std::move(server), std::move(endpoint));
}

HttpServer::HttpServer(Backend& backend, std::unique_ptr<httplib::Server> server, Endpoint endpoint)
    : server_(std::move(server)), endpoint_(std::move(endpoint)) {
  AddHandlers(*server_, backend, endpoint_, [this] { return stopping_.load(); });
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

HttpServer::~HttpServer() {
  stopping_ = true;
  server_->stop();
}

}  // namespace cascade::server
