#include "server/http/dispatch.h"

#include <httplib.h>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/wire/json.h"
#include "cascade/wire/limits.h"
#include "cascade/wire/status.h"
#include "server/http/console_files.h"
#include "server/http/departure.h"
#include "server/http/routes.h"
#include "server/http/same_site.h"

namespace cascade::server {
namespace {

using httplib::Request;
using httplib::Response;

// As google/rpc/code.proto maps them, in the order of the codes.
int HttpStatus(absl::StatusCode code) {
  constexpr int kStatuses[] = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                               400, 409, 400, 501, 500, 503, 500, 401};
  const auto index = static_cast<size_t>(code);
  return index < std::size(kStatuses) ? kStatuses[index] : 500;
}

void Fail(const absl::Status& status, Response& response, int http_status = 0) {
  response.status = http_status != 0 ? http_status : HttpStatus(status.code());
  if (absl::IsUnauthenticated(status)) response.set_header("WWW-Authenticate", "Bearer");
  if (wire::IsOverloaded(status)) response.set_header("Retry-After", "1");
  response.set_content(wire::ErrorJson(status) + "\n", kJsonType);
}

// A request's body, which is read only once its sender is known to be allowed.
class Body {
 public:
  Body(const Request& request, const httplib::ContentReader* reader)
      : request_(request),
        declared_(request.get_header_value<uint64_t>("Content-Length")),
        // Without either header there is no body, but the library would wait for one.
        reader_(declared_ > 0 || request.has_header("Transfer-Encoding") ? reader : nullptr) {}

  // Of a form, as `curl -F` sends, it is the one part.
  absl::StatusOr<std::string> Read(size_t limit) {
    std::string bytes;
    too_large_ = declared_ > limit;
    if (!too_large_) bytes.reserve(declared_);
    const bool whole = !too_large_ && Receive([&](const char* data, size_t size) {
      too_large_ = bytes.size() + size > limit;
      if (!too_large_) bytes.append(data, size);
      return !too_large_;
    });
    if (too_large_) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the body is larger than ", limit >> 20, " MiB"));
    }
    if (!whole) return absl::InvalidArgumentError("the body is cut off or malformed");
    if (parts_ > 1) {
      return absl::InvalidArgumentError(
          "a form must hold the image alone; options go in the query");
    }
    return bytes;
  }

  // Closing a connection on unread bytes resets it, and the client would never see the answer.
  void Discard() {
    if (declared_ > wire::kMaxMessageBytes) return;
    size_t total = 0;
    Receive([&](const char*, size_t size) { return (total += size) <= wire::kMaxMessageBytes; });
  }

  bool too_large() const { return too_large_; }

 private:
  bool Receive(const httplib::ContentReceiver& receiver) {
    const httplib::ContentReader* reader = std::exchange(reader_, nullptr);
    if (reader == nullptr) return true;
    if (!request_.is_multipart_form_data()) return (*reader)(receiver);
    return (*reader)([this](const httplib::MultipartFormData&) { return ++parts_ <= 16; },
                     receiver);
  }

  const Request& request_;
  const uint64_t declared_;
  const httplib::ContentReader* reader_;  // Null once there is nothing to read.
  int parts_ = 0;
  bool too_large_ = false;
};

class Dispatcher {
 public:
  Dispatcher(Backend& backend, const Endpoint& endpoint, StopCheck stop)
      : backend_(backend), same_site_(endpoint), stop_(std::move(stop)) {}

  void operator()(const Request& request, Response& response,
                  const httplib::ContentReader* reader) const {
    Body body(request, reader);
    const absl::Status allowed = same_site_.Check(
        {request.get_header_value("Host"), request.get_header_value("Origin"),
         request.get_header_value("Sec-Fetch-Site"), request.get_header_value("Sec-Fetch-Mode")});
    if (allowed.ok()) {
      Answer(request, body, response);
    } else {
      Fail(allowed, response);
    }
    // The library sets a status of its own when a body fails.
    const int status = response.status;
    body.Discard();
    response.status = status;
  }

 private:
  void Answer(const Request& request, Body& body, Response& response) const {
    const std::string verb = request.method == "HEAD" ? "GET" : request.method;
    if (verb == "GET" && ServePublic(request.path, response)) return;
    std::vector<std::string> other_verbs;
    for (const Route& route : Routes()) {
      std::string name;
      if (!route.Matches(request.path, name)) continue;
      if (route.verb == verb) return Call(route, std::move(name), request, body, response);
      other_verbs.emplace_back(route.verb);
    }
    if (other_verbs.empty()) {
      return Fail(absl::NotFoundError(absl::StrCat("there is nothing at ", Quoted(request.path),
                                                   ": try /, /v1/models or /v1/jobs")),
                  response);
    }
    response.set_header("Allow", absl::StrJoin(other_verbs, ", "));
    Fail(absl::UnimplementedError(absl::StrCat("use ", absl::StrJoin(other_verbs, " or "))),
         response, 405);
  }

  // What needs no token.
  bool ServePublic(std::string_view path, Response& response) const {
    if (path == "/healthz") {
      const bool healthy = backend_.healthy;
      response.status = healthy ? 200 : 503;
      response.set_content(healthy ? "SERVING\n" : "NOT_SERVING\n", "text/plain; charset=utf-8");
      return true;
    }
    if (path == "/") path = "/index.html";
    for (const ConsoleFile& file : ConsoleFiles()) {
      if (!path.starts_with('/') || path.substr(1) != file.name) continue;
      response.status = 200;
      response.set_content(file.bytes.data(), file.bytes.size(), file.content_type);
      return true;
    }
    return false;
  }

  // Passes through the Gate, as gRPC calls do.
  void Call(const Route& route, std::string name, const Request& request, Body& body,
            Response& response) const {
    const Endpoint client{request.remote_addr, request.remote_port};
    Departure departure({request.local_addr, request.local_port}, client);
    const StopCheck stop = [&] { return stop_() || departure.Happened(); };
    const Caller caller{RequestId(request.get_header_value(kRequestIdHeader)),
                        request.get_header_value("Authorization"), client.ToString()};
    response.set_header(kRequestIdHeader, caller.request_id);
    HttpReply reply;
    const absl::Status status =
        backend_.gate.Serve(caller, route.method, route.role, [&]() -> absl::Status {
          HttpCall call{.name = std::move(name), .query = request.params, .stop = stop};
          if (route.max_body_bytes > 0) {
            CASCADE_ASSIGN_OR_RETURN(call.body, body.Read(route.max_body_bytes));
          }
          CASCADE_ASSIGN_OR_RETURN(reply, route.handler(backend_, call));
          return absl::OkStatus();
        });
    if (!status.ok()) return Fail(status, response, body.too_large() ? 413 : 0);
    response.status = 200;
    for (const auto& [header, value] : reply.headers) response.set_header(header, value);
    response.set_header("Content-Type", reply.content_type);
    response.body = std::move(reply.body);
  }

  Backend& backend_;
  SameSite same_site_;
  StopCheck stop_;
};

}  // namespace

void AddHandlers(httplib::Server& server, Backend& backend, const Endpoint& endpoint,
                 const StopCheck& stop) {
  server.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"}});
  const Dispatcher dispatch(backend, endpoint, stop);
  // The library would read the body of any other verb into memory, and gives a reader for a POST's
  // only to a handler with a pattern.
  server.set_pre_routing_handler([dispatch](const Request& request, Response& response) {
    // Nothing here is worth fetching in parts, and a long list of them would multiply the reply.
    const_cast<Request&>(request).ranges.clear();
    if (request.method == "POST") return httplib::Server::HandlerResponse::Unhandled;
    dispatch(request, response, nullptr);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(R"([\s\S]*)", [dispatch](const Request& request, Response& response,
                                       const httplib::ContentReader& body) {
    dispatch(request, response, &body);
  });
}

}  // namespace cascade::server
