#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/client/client.h"
#include "cascadectl/command.h"

namespace cascade::cli {

// What every command is given: the flags that they share, and the way to the server.
class Session {
 public:
  // Starts from the environment's CASCADE_* variables.
  Session();

  // The shared flags, which fill this object.
  std::vector<Argument> Arguments();

  bool json() const { return json_; }

  // Fails if a certificate cannot be read.
  absl::StatusOr<client::ClientOptions> ClientOptions() const;
  absl::StatusOr<client::Client> Connect() const;

 private:
  bool json_ = false;
  std::string server_;
  std::string token_;
  std::optional<double> timeout_;
  bool tls_ = false;
  std::filesystem::path ca_;
  std::filesystem::path certificate_;
  std::filesystem::path key_;
};

}  // namespace cascade::cli
