#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/access/endpoint.h"

namespace cascade::server {

// docs/operating.md describes the flags behind these.
struct ServerOptions {
  Endpoint listen{"127.0.0.1", 50051};
  // Unset, it is 127.0.0.1:8080 if that is free.
  std::optional<Endpoint> http;
  std::filesystem::path data_folder;
  std::vector<std::filesystem::path> model_folders;
  int threads = 1;
  int max_queue = 64;

  std::filesystem::path tokens_file;
  std::optional<std::string> admin_token;
  bool allow_anonymous = false;
  TlsFiles tls;

  // How long a stopping server goes on serving after its health has turned.
  std::chrono::milliseconds drain_delay{0};
  // The program that is run to train a job.
  std::filesystem::path worker_program = "/proc/self/exe";
};

// A running cascaded. Destroying it turns its health to NOT_SERVING, lets the requests under way
// finish, and leaves a running job to resume from its last stage.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  virtual ~Server() = default;

  // Of the gRPC port, as HOST:PORT.
  virtual std::string address() const = 0;
};

}  // namespace cascade::server
