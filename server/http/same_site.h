#pragma once

#include <string>

#include <absl/status/status.h>

#include "server/access/endpoint.h"

namespace cascade::server {

// The headers that tell whose page made a request. Each is empty if it was not sent.
struct SiteHeaders {
  std::string host;
  std::string origin;
  std::string fetch_site;  // Sec-Fetch-Site
  std::string fetch_mode;  // Sec-Fetch-Mode
};

// Keeps other sites' pages from using a visitor's browser to reach the server. Thread-safe.
class SameSite {
 public:
  explicit SameSite(const Endpoint& listening);

  // Fails with PERMISSION_DENIED for a request from another origin's page, unless it only follows
  // a link. On loopback it also refuses a Host that is no name of this machine, which is how a
  // site that has pointed its own name here shows.
  absl::Status Check(const SiteHeaders& headers) const;

 private:
  bool IsOwnHost(const std::string& host_header) const;

  std::string host_;
  bool loopback_;
};

}  // namespace cascade::server
