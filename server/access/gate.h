#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "server/access/tokens.h"
#include "server/telemetry/metrics.h"

namespace cascade::server {

inline constexpr char kRequestIdHeader[] = "x-request-id";

// The client's own id, if it sent a plain one, or else a new one.
std::string RequestId(std::string_view from_client);

struct Caller {
  std::string request_id;
  std::string authorization;
  std::string peer;
};

// What happens around every request, on either port: the token is checked, the request is counted
// and logged, and a stopping server waits for it. Thread-safe.
class Gate {
 public:
  Gate(Tokens tokens, Metrics& metrics, bool only_metrics = false)
      : tokens_(std::move(tokens)), metrics_(metrics), only_metrics_(only_metrics) {}

  absl::Status Serve(const Caller& caller, const char* method, Role role,
                     const std::function<absl::Status()>& handler);

  // From now on requests fail with UNAVAILABLE. Waits for those under way, but no longer than so.
  void Drain(std::chrono::milliseconds timeout);
  bool draining() const { return draining_; }

 private:
  absl::Status RunCounted(const std::function<absl::Status()>& handler);

  const Tokens tokens_;
  Metrics& metrics_;
  const bool only_metrics_;
  std::atomic<bool> draining_ = false;
  std::mutex mutex_;
  std::condition_variable idle_;
  int under_way_ = 0;
};

}  // namespace cascade::server
