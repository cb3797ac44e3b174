#pragma once

#include "cascade/detect/detect.h"
#include "cascade/v1/detection.pb.h"

namespace cascade::wire {

// What the message leaves unset keeps its default. Ranges are left to Detect.
DetectOptions FromProto(const v1::DetectOptions& message);

}  // namespace cascade::wire
