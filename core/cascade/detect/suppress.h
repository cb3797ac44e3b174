#pragma once

#include <tuple>
#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/detect/detect.h"

namespace cascade {

// The order of results: by falling score, then by position.
inline bool RanksBefore(const Detection& a, const Detection& b) {
  const auto key = [](const Detection& d) {
    return std::tuple(-d.score, d.box.y, d.box.x, d.box.width, d.box.height, d.neighbors);
  };
  return key(a) < key(b);
}

// From the best down, a window that overlaps a better one's box (an IoU of 0.3, or 65% of the
// smaller) is merged into it. A box has its best window's score, and is the mean of the windows
// that agree with that one, weighted by score. Gives nothing once `stop` says so.
std::vector<Detection> SuppressOverlaps(std::vector<Detection> windows, const StopCheck& stop = {});

}  // namespace cascade
