#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include <absl/status/statusor.h>
#include <grpcpp/server_context.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/stop_check.h"
#include "server/access/gate.h"

namespace cascade::server {

// One gRPC call on its way through the Gate. Lives on its handler's stack.
class Call {
 public:
  Call(Gate& gate, grpc::ServerContext& context, const char* method, Role role);

  grpc::Status Serve(const std::function<absl::Status()>& handler);

  // For a handler that returns a StatusOr of `answer`.
  template <class Message, class Handler>
  grpc::Status Serve(Message* answer, const Handler& handler) {
    return Serve([&]() -> absl::Status {
      CASCADE_ASSIGN_OR_RETURN(*answer, handler());
      return absl::OkStatus();
    });
  }

  // For one message of a stream, which is counted and logged as a request of its own.
  absl::Status ServePart(const char* method, const std::function<absl::Status()>& handler);

  // True once the deadline has passed or the client has gone.
  StopCheck stop() {
    return [this] { return HasEnded(); };
  }

 private:
  using Clock = std::chrono::system_clock;

  bool HasEnded();

  Gate& gate_;
  grpc::ServerContext& context_;
  const char* method_;
  const Role role_;
  const Caller caller_;
  const Clock::time_point deadline_;
  std::atomic<Clock::time_point> next_poll_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace cascade::server
