#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "cascade/base/stop_check.h"
#include "server/backend.h"
#include "server/http/query.h"

// The calls of the HTTP port, which docs/http.md lists. They know nothing of the HTTP library.
namespace cascade::server {

// The parameter also keeps the library from compressing, at which it is slower than any network.
inline constexpr char kJsonType[] = "application/json; charset=utf-8";

struct HttpCall {
  std::string name;  // What stands for the * of the route's path.
  Query query;
  std::string body;
  StopCheck stop;
};

struct HttpReply {
  std::string body;
  std::string content_type = kJsonType;
  std::map<std::string, std::string> headers;
};

struct Route {
  std::string_view verb;
  std::string_view path;  // A * stands for a name without slashes or colons.
  const char* method;     // In metrics and logs: the name of the gRPC call.
  Role role;
  absl::StatusOr<HttpReply> (*handler)(Backend&, HttpCall&);
  size_t max_body_bytes = 0;

  // Sets `name` if it matches.
  bool Matches(std::string_view requested, std::string& name) const;
};

std::span<const Route> Routes();

}  // namespace cascade::server
