#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

namespace cascade::server {

// Where to listen.
struct Endpoint {
  std::string host;  // Without brackets.
  int port = 0;      // 0 takes any free one.

  // Reads HOST:PORT or [IPV6]:PORT.
  static absl::StatusOr<Endpoint> Parse(const std::string& text);

  std::string ToString() const;

  // Whether every address of the host is one that only this machine can reach.
  bool IsLoopback() const;
};

// PEM files. With `client_ca`, clients must show a certificate that it signed.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_ca;

  bool enabled() const { return !certificate.empty(); }

  // Fails unless the files can be read, and the key is the certificate's.
  absl::Status Check() const;
};

}  // namespace cascade::server
