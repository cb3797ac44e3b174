#pragma once

#include "cascade/base/export.h"
#include "cascade/detect/margin_map.h"

namespace cascade {

// The map with at most `max_side` values on a side. Each is the best of those that it stands for,
// so that no peak is lost.
CASCADE_EXPORT MarginMap Reduced(MarginMap map, int max_side);

}  // namespace cascade
