#include "server/http/same_site.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <arpa/inet.h>

#include "cascade/dataset/text.h"

namespace cascade::server {
namespace {

bool IsOwnOrigin(const SiteHeaders& headers) {
  // A browser's own word holds also behind a proxy that changes the Host.
  if (headers.origin.empty() || headers.fetch_site == "same-origin") return true;
  return absl::EqualsIgnoreCase(headers.origin, "http://" + headers.host) ||
         absl::EqualsIgnoreCase(headers.origin, "https://" + headers.host);
}

// An image or a script that another site embeds is fetched without an Origin.
bool IsEmbedded(const SiteHeaders& headers) {
  return (headers.fetch_site == "cross-site" || headers.fetch_site == "same-site") &&
         headers.fetch_mode != "navigate";
}

}  // namespace

SameSite::SameSite(const Endpoint& listening)
    : host_(absl::AsciiStrToLower(listening.host)), loopback_(listening.IsLoopback()) {}

absl::Status SameSite::Check(const SiteHeaders& headers) const {
  if (loopback_ && !headers.host.empty() && !IsOwnHost(headers.host)) {
    return absl::PermissionDeniedError(
        absl::StrCat("this server listens on loopback, and answers as localhost, not as ",
                     Quoted(headers.host)));
  }
  if (!IsOwnOrigin(headers) || IsEmbedded(headers)) {
    return absl::PermissionDeniedError("requests from other sites' pages are refused");
  }
  return absl::OkStatus();
}

// By the text alone: what a name resolves to is in its owner's hands.
bool SameSite::IsOwnHost(const std::string& host_header) const {
  absl::StatusOr<Endpoint> named = Endpoint::Parse(host_header);
  if (!named.ok()) named = Endpoint::Parse(host_header + ":80");
  if (!named.ok()) return false;
  const std::string host = absl::AsciiStrToLower(named->host);
  in_addr address{};
  return host == "localhost" || host == "::1" || host == host_ ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

}  // namespace cascade::server
