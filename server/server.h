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

// A server may answer the API, run jobs, or both.
enum class ServerRole { kAll, kServe, kTrain };

// docs/operating.md describes the flags behind these.
struct ServerOptions {
  // Unset, these are 127.0.0.1:50051 and, if it is free, 127.0.0.1:8080. ServerRole::kTrain opens
  // only the ports that are set.
  std::optional<Endpoint> listen;
  std::optional<Endpoint> http;
  std::filesystem::path data_folder;
  std::vector<std::filesystem::path> model_folders;
  int threads = 1;
  int max_queue = 64;
  size_t max_decoded_bytes = size_t{1} << 30;

  // Of a PostgreSQL database, which then takes the data folder's place.
  std::string database_url;
  ServerRole role = ServerRole::kAll;
  std::chrono::milliseconds lease = std::chrono::seconds(15);

  std::filesystem::path tokens_file;
  std::optional<std::string> admin_token;
  bool allow_anonymous = false;
  TlsFiles tls;

  // Clients are asked to connect anew after so long, and so find new replicas. 0 for never.
  std::chrono::milliseconds max_connection_age{0};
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

  // Of the gRPC port, as HOST:PORT. Empty if there is none.
  virtual std::string address() const = 0;
};

}  // namespace cascade::server
