#pragma once

#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/v1/dataset.pb.h"

namespace cascade::wire {

// Without its chunks.
v1::Item ToProto(const Item& item);

// Fails with INVALID_ARGUMENT, naming the item at fault.
absl::StatusOr<Dataset> FromProto(const v1::Manifest& manifest);

}  // namespace cascade::wire
