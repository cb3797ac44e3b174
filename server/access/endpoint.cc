#include "server/access/endpoint.h"

#include <netdb.h>

#include <memory>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace cascade::server {
namespace {

bool IsLoopbackAddress(const addrinfo& address) {
  if (address.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr);
  }
  const in_addr_t number = reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr;
  return ntohl(number) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

absl::Status BadFile(const std::filesystem::path& path, const char* expected) {
  char cause[256];
  ERR_error_string_n(ERR_peek_error(), cause, sizeof cause);
  ERR_clear_error();
  return absl::InvalidArgumentError(
      absl::StrCat(path.native(), ": expected ", expected, " (", cause, ")"));
}

}  // namespace

absl::StatusOr<Endpoint> Endpoint::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  Endpoint endpoint{text.substr(0, colon)};
  if (endpoint.host.starts_with('[') && endpoint.host.ends_with(']')) {
    endpoint.host = endpoint.host.substr(1, endpoint.host.size() - 2);
  }
  if (colon == std::string::npos || endpoint.host.empty() ||
      !absl::SimpleAtoi(text.substr(colon + 1), &endpoint.port) || endpoint.port < 0 ||
      endpoint.port > 65535) {
    return absl::InvalidArgumentError(
        absl::StrCat("expected HOST:PORT, such as 127.0.0.1:50051, not \"", text, "\""));
  }
  return endpoint;
}

std::string Endpoint::ToString() const {
  return host.find(':') == std::string::npos ? absl::StrCat(host, ":", port)
                                             : absl::StrCat("[", host, "]:", port);
}

bool Endpoint::IsLoopback() const {
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &first) != 0) return false;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    if (!IsLoopbackAddress(*address)) return false;
  }
  return true;
}

absl::Status TlsFiles::Check() const {
  if (!enabled()) return absl::OkStatus();
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free);
  // Or OpenSSL would ask the terminal for the password of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()) != 1) {
    return BadFile(certificate, "a certificate in PEM");
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return BadFile(key, "the certificate's key in PEM, without a password");
  }
  if (!client_ca.empty() && SSL_CTX_load_verify_file(context.get(), client_ca.c_str()) != 1) {
    return BadFile(client_ca, "certificates in PEM");
  }
  return absl::OkStatus();
}

}  // namespace cascade::server
