#include "server/http/http_server.h"

#include <httplib.h>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "cascade/base/status_macros.h"

namespace cascade::server {
namespace {

constexpr char kText[] = "text/plain; charset=utf-8";

int HttpStatus(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

// A route that passes through the Gate, as gRPC calls do.
httplib::Server::Handler Gated(Backend& backend, const char* method, Role role,
                               absl::Status (*handler)(Backend&, httplib::Response&)) {
  return [=, &backend](const httplib::Request& request, httplib::Response& response) {
    const Caller caller{RequestId(request.get_header_value(kRequestIdHeader)),
                        request.get_header_value("authorization"),
                        Endpoint{request.remote_addr, request.remote_port}.ToString()};
    response.set_header(kRequestIdHeader, caller.request_id);
    const absl::Status status =
        backend.gate.Serve(caller, method, role, [&] { return handler(backend, response); });
    if (status.ok()) return;
    response.status = HttpStatus(status.code());
    if (absl::IsUnauthenticated(status)) response.set_header("WWW-Authenticate", "Bearer");
    response.set_content(absl::StrCat(status.message(), "\n"), kText);
  };
}

absl::Status ServeMetrics(Backend& backend, httplib::Response& response) {
  CASCADE_ASSIGN_OR_RETURN(auto counts, backend.jobs.CountByState());
  for (int number = v1::JOB_STATE_QUEUED; number <= v1::JobState_MAX; ++number) {
    const auto state = static_cast<v1::JobState>(number);
    backend.metrics.SetJobs(
        absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(state), "JOB_STATE_")),
        counts[state]);
  }
  const Admission& admission = backend.detector.admission();
  backend.metrics.SetDetections(admission.running(), admission.queued());
  response.set_content(backend.metrics.Text(), "text/plain; version=0.0.4; charset=utf-8");
  return absl::OkStatus();
}

void AddRoutes(httplib::Server& server, Backend& backend) {
  // Refused before any body is read.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    using Handled = httplib::Server::HandlerResponse;
    if (request.method == "GET" || request.method == "HEAD") return Handled::Unhandled;
    response.status = 405;
    response.set_header("Allow", "GET, HEAD");
    return Handled::Handled;
  });
  server.Get("/healthz", [&backend](const httplib::Request&, httplib::Response& response) {
    const bool healthy = backend.healthy;
    response.status = healthy ? 200 : 503;
    response.set_content(healthy ? "SERVING\n" : "NOT_SERVING\n", kText);
  });
  server.Get("/metrics", Gated(backend, "Metrics", Role::kDetect, ServeMetrics));
  server.set_error_handler([](const httplib::Request&, httplib::Response& response) {
    if (response.status == 404) response.set_content("Here are /healthz and /metrics.\n", kText);
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Backend& backend, Endpoint endpoint,
                                                              const TlsFiles& tls) {
  std::unique_ptr<httplib::Server> server =
      tls.enabled() ? std::make_unique<httplib::SSLServer>(
                          tls.certificate.c_str(), tls.key.c_str(),
                          tls.client_ca.empty() ? nullptr : tls.client_ca.c_str())
                    : std::make_unique<httplib::Server>();
  // The library's default would let a second server share the port in silence.
  server->set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // An idle connection would hold one of few threads, and delay a shutdown.
  server->set_keep_alive_max_count(1);
  server->set_keep_alive_timeout(1);
  AddRoutes(*server, backend);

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
  return std::make_unique<HttpServer>(std::move(server), std::move(endpoint));
}

HttpServer::HttpServer(std::unique_ptr<httplib::Server> server, Endpoint endpoint)
    : server_(std::move(server)),
      endpoint_(std::move(endpoint)),
      thread_([this] { server_->listen_after_bind(); }) {
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

HttpServer::~HttpServer() { server_->stop(); }

}  // namespace cascade::server
