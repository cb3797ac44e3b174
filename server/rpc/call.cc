#include "server/rpc/call.h"

#include <absl/strings/str_replace.h>

#include "cascade/wire/status.h"
#include "cascade/wire/text.h"

namespace cascade::server {
namespace {

// Asking gRPC whether a call was cancelled takes a system call.
constexpr std::chrono::milliseconds kCancelPoll(5);
// A message travels percent-encoded in a trailer, and clients refuse more than 8 KiB of those.
constexpr size_t kMaxMessageBytes = 2000;

std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

}  // namespace

Call::Call(Gate& gate, grpc::ServerContext& context, const char* method, Role role)
    : gate_(gate),
      context_(context),
      method_(method),
      role_(role),
      caller_{RequestId(Header(context, kRequestIdHeader)),
              std::string(Header(context, "authorization")),
              absl::StrReplaceAll(context.peer(),
                                  {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}})},
      deadline_(context.deadline()),
      next_poll_(Clock::now() + kCancelPoll) {
  context.AddTrailingMetadata(kRequestIdHeader, caller_.request_id);
}

grpc::Status Call::Serve(const std::function<absl::Status()>& handler) {
  const absl::Status status = ServePart(method_, handler);
  if (status.ok()) return grpc::Status::OK;
  if (wire::IsOverloaded(status)) context_.AddTrailingMetadata(wire::kRetryTrailer, "10");
  return {static_cast<grpc::StatusCode>(status.code()),
          wire::ValidUtf8(std::string(status.message().substr(0, kMaxMessageBytes)))};
}

absl::Status Call::ServePart(const char* method, const std::function<absl::Status()>& handler) {
  return gate_.Serve(caller_, method, role_, [&] {
    const absl::Status status = handler();
    const bool late = absl::IsCancelled(status) && Clock::now() + kCancelPoll >= deadline_;
    return late ? absl::DeadlineExceededError("the deadline has passed") : status;
  });
}

bool Call::HasEnded() {
  const Clock::time_point now = Clock::now();
  if (Clock::time_point due = next_poll_;
      now >= due && next_poll_.compare_exchange_strong(due, now + kCancelPoll) &&
      context_.IsCancelled()) {
    cancelled_ = true;
  }
  return cancelled_ || now >= deadline_;
}

}  // namespace cascade::server
