#include "cascadectl/session.h"

#include <cstdlib>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"

namespace cascade::cli {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

absl::StatusOr<std::string> ReadPem(const std::filesystem::path& path) {
  if (path.empty()) return "";
  absl::StatusOr<std::string> text = ReadFile(path, 16 << 20);
  if (!text.ok()) return AboutFile(path, text.status());
  if (text->find("-----BEGIN") == std::string::npos) {
    return AboutFile(path, absl::InvalidArgumentError("not a PEM file"));
  }
  return text;
}

}  // namespace

Session::Session()
    : server_(Environment("CASCADE_SERVER")),
      token_(Environment("CASCADE_TOKEN")),
      tls_(Environment("CASCADE_TLS") == "1"),
      ca_(Environment("CASCADE_TLS_CA")),
      certificate_(Environment("CASCADE_TLS_CERT")),
      key_(Environment("CASCADE_TLS_KEY")) {}

std::vector<Argument> Session::Arguments() {
  Command all;
  all.Switch("--json", json_, "Print JSON, an object on each line");
  all.Flag("--server", "HOST:PORT", server_, "Default: $CASCADE_SERVER, or 127.0.0.1:50051");
  all.Flag("--token", "TOKEN", token_, "Default: $CASCADE_TOKEN");
  all.Flag("--timeout", "SECONDS", timeout_, "The deadline of each request. Default: none");
  all.Switch("--tls", tls_, "Use TLS. Default: if $CASCADE_TLS is 1, or a file below is given");
  all.Flag("--tls-ca", "FILE", ca_, "Whom to trust. Default: $CASCADE_TLS_CA, or the system's");
  all.Flag("--tls-cert", "FILE", certificate_, "For mutual TLS. Default: $CASCADE_TLS_CERT");
  all.Flag("--tls-key", "FILE", key_, "For mutual TLS. Default: $CASCADE_TLS_KEY");
  return std::move(all.arguments);
}

absl::StatusOr<client::ClientOptions> Session::ClientOptions() const {
  client::ClientOptions options{.token = token_};
  if (!server_.empty()) options.server = server_;
  if (options.server.find("://") != std::string::npos && options.server.starts_with("http")) {
    return UsageError("the server is HOST:PORT, without http://; for TLS add --tls");
  }
  if (timeout_) {
    if (*timeout_ <= 0 || *timeout_ > 1e6) return UsageError("--timeout must be from 0 to 1000000");
    options.timeout =
        std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*timeout_));
  }
  if (certificate_.empty() != key_.empty()) {
    return UsageError("--tls-cert and --tls-key go together");
  }
  if (tls_ || !ca_.empty() || !certificate_.empty()) {
    client::TlsOptions& tls = options.tls.emplace();
    CASCADE_ASSIGN_OR_RETURN(tls.ca, ReadPem(ca_));
    CASCADE_ASSIGN_OR_RETURN(tls.certificate, ReadPem(certificate_));
    CASCADE_ASSIGN_OR_RETURN(tls.key, ReadPem(key_));
  }
  return options;
}

absl::StatusOr<client::Client> Session::Connect() const {
  CASCADE_ASSIGN_OR_RETURN(client::ClientOptions options, ClientOptions());
  return client::Client(std::move(options));
}

}  // namespace cascade::cli
