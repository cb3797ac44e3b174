#pragma once

#include <string_view>

#include <absl/status/status.h>
#include <absl/strings/cord.h>

// Overload shares RESOURCE_EXHAUSTED with requests that are past a limit, but only it is worth
// another try. A payload tells them apart in the process, and a trailer on the wire.
namespace cascade::wire {

inline constexpr char kRetryTrailer[] = "grpc-retry-pushback-ms";

inline absl::Status OverloadedError(std::string_view message) {
  absl::Status status = absl::ResourceExhaustedError({message.data(), message.size()});
  status.SetPayload(kRetryTrailer, absl::Cord());
  return status;
}

inline bool IsOverloaded(const absl::Status& status) {
  return status.GetPayload(kRetryTrailer).has_value();
}

}  // namespace cascade::wire
