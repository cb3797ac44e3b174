#pragma once

#include <absl/status/statusor.h>

#include "cascade/detect/detect.h"
#include "cascade/detect/margin_map.h"
#include "cascade/v1/detection.pb.h"

namespace cascade::wire {

// What the message leaves unset keeps its default. Ranges are left to Detect.
DetectOptions FromProto(const v1::DetectOptions& message);

v1::MarginMap ToProto(const MarginMap& map);
// Fails with DATA_LOSS unless it holds a value for each of its places, and at least one.
absl::StatusOr<MarginMap> FromProto(const v1::MarginMap& message);

}  // namespace cascade::wire
